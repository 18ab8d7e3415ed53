"""Rules about branches and loops."""
