"""Docstrings that say something untrue or no longer read as they should."""
