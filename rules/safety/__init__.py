"""Secrets, untrusted data, and tests or requirements that promise more than they give."""
