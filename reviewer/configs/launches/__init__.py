"""Commands followed to their program, schema and config, and what in them that program would not take."""
