"""Files that a program reads back as objects: where they come from, and what they hold."""
