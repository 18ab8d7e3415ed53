"""Shell text, read as the commands that it would run. Nothing is run.

`blocks` finds the shell in a file, `reading` walks its statements, `expansion` gives its words, and `breaks` notices
lines that were meant to continue.
"""
