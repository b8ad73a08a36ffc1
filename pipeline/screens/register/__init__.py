"""What went where, and what each screen can show."""
