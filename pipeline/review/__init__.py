"""The local server that shows the dashboard and takes a reviewer's decisions."""
