"""A small training recipe."""
