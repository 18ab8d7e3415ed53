"""Rules about strings, lists of names and lines written side by side."""
