"""What an expression may hold, followed through variables, attributes, containers and the results of helpers.

`term_of` turns syntax into a `Term`, which a fact can store. `Program.values` follows one across files.
"""
