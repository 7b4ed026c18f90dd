"""Text to queries: what is scored, and what a hit must satisfy."""
