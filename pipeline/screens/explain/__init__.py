"""Which elements appeared, changed or went."""
