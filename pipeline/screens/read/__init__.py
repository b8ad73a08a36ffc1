"""What a piece says, and what type of element it is."""
