"""Notes on how a change fits into its repository."""
