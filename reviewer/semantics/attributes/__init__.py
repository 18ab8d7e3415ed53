"""Reads of attributes: where they stand, and the evidence that their object lacks the name."""
