"""Outside tools, set up as the reviewed repository sets them up and run on a scratch copy."""
