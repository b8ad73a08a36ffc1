"""One comparison on its own, of two screenshots or two traces, for a person or an agent to read."""
