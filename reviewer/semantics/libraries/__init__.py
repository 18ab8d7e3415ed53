"""What we know of Python and of libraries, as tables: one file a subject, and no analysis."""
