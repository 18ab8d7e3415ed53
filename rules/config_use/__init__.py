"""Configs checked against the code that reads them."""
