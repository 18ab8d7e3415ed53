"""Loops that train a model, and the losses that they use."""
