"""The compiled top-k algorithms, one in each file."""
