"""Python source as a libcst tree with positions, scopes and resolved names."""
