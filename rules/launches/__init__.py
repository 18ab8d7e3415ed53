"""Rules about the commands that start programs."""
