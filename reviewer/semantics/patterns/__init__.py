"""Code that stands in rows or lists, and the one item that does not fit the others."""
