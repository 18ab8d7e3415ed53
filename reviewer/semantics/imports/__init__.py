"""What an import statement finds, going by where its file stands on the import path. Nothing is ever imported.

`scan` and `layout` index the tree. `search` orders a file's roots, from `projects`, `pytest_paths` and `path_edits`.
`resolution` answers one import, with `names` and `supply`. `failures` and `importers` ask about the whole tree.
"""
