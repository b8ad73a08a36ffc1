"""A folder that keeps the last good runs of each trace, and what adds to it."""
