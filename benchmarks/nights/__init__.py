"""Records nights of a wandering agent on a real application, and scores the job on them.

    python -m benchmarks.nights record APP FOLDER
    python -m benchmarks.nights score FOLDER

Each module of `apps` says how to install its application. The folder holds `runs.jsonl` and `images/`.
Nights 0 to 4 are baselines, 5 to 10 are harmless, and each later one has one kind of regression.
"""
