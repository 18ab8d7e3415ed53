"""Git objects, the index or a plain folder, read as snapshots and their differences."""
