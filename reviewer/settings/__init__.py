"""Typed settings, one file for each group of tables."""
