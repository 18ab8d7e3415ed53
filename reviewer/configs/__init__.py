"""YAML inheritance dialects, composed into values that remember the line that set them."""
