"""What a test asks of pytest, and whether its checks can fail."""
