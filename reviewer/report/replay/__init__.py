"""A replay in each format. Each module has a `render(replay)` function."""
