"""Configs held against the programs and schemas that they are linked to. Start with `tree.shared(Links)`."""
