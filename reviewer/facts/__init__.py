"""Facts about files, computed in worker processes and cached by content."""
