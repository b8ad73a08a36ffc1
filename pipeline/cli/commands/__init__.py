"""The commands. Each makes one call to the library and prints what comes back."""
