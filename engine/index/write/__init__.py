"""Documents to segments: building, merging and committing."""
