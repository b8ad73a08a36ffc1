"""Static pages and CI summaries of one run, drawn from the views."""
