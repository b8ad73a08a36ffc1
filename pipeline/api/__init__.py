"""The commands as functions. Each imports what it needs when called, so `import pipeline` stays light."""
