"""Calls: where they stand, what they reach, and the argument that each parameter gets.

`CALLS` lists a file's calls. `tree.shared(Calls)` binds one, and finds those that reach a function.
"""
