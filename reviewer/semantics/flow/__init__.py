"""What runs when, inside one file: conditions, exits, and the assignments that reach a use."""
