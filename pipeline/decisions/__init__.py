"""What reviewers have decided, and the file that keeps it."""
