"""Code that no longer fits a definition, often in a file that the change did not touch."""
