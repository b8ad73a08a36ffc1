"""Two images in, element changes out. Knows nothing of traces."""
