"""What an import statement finds, going by where its file stands on the import path. Nothing is ever imported.

`scan` and `layout` index the tree. `roots` lists a file's import path, from `projects`, `pytest_paths` and
`path_edits`, and `search` picks the roots for one name. `resolution` answers one import, with `names` and `supply`.
`failures` adds what a change took away, and `importers` answers the reverse question.
"""
