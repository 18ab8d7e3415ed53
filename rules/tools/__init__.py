"""What the repository's own linters and formatters say."""
