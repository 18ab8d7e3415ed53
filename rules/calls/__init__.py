"""Rules that hold a call against the function that it reaches."""
