"""The inverted index: immutable segments and the commits that name them. See docs/format.md."""
