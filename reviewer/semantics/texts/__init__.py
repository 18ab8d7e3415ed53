"""Strings: their `{fields}` and whether anything fills them in, and the names that they spell."""
