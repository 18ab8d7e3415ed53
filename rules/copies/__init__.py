"""Code that stands in more than one place."""
