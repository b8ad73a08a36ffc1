"""Plans a run, has workers do its shards, and publishes the result."""
