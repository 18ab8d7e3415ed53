"""Divisions, and what becomes of their remainders."""
