"""Which step of the baseline belongs to which step of the candidate."""
