"""What says which options a program takes. Start with `tree.shared(Schemas)`, and `judging.judge` for a value."""
