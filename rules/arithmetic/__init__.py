"""Arithmetic that silently loses data."""
