"""What the model's scripts get in the sandbox. It runs on the sandbox's Python, and imports nothing of ours."""
