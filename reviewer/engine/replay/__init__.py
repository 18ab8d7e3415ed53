"""Reviewing a branch's past commits, and following each finding to its end."""
