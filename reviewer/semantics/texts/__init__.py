"""Strings with `{fields}`: which fields they have, and whether anything fills them in."""
