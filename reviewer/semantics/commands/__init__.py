"""The commands of a tree, wherever they stand, and the programs that they start."""
