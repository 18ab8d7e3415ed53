"""Jinja templates for comments, reports and prompts."""
