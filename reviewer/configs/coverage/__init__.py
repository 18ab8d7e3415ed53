"""Which configs and commands are checked against a program, and what would link the others."""
