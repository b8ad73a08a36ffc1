"""What several good runs show to be normal, and the folder that keeps them."""
