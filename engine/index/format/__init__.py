"""The bytes of an index. Nothing else knows how they are encoded. See docs/format.md."""
