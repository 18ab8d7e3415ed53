"""Self-contained recipes, and the pages and messages that tell people how to run them."""
