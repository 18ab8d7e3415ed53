"""Files that a repository declares to be copies: which they are, and how they differ."""
