"""A program's own assertions and raising guards, worked out on the values of each of its runs."""
