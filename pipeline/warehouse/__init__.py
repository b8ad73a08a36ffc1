"""DuckDB views over every published run."""
