"""Where the screens differ."""
