"""Limits on what one file may cost. Past one, that file is skipped by name."""

MEGABYTE = 1024 * 1024

# Notebooks carry their outputs, so what is read may be far larger than what is parsed.
FILE_BYTES = 32 * MEGABYTE
PARSED_BYTES = 2 * MEGABYTE
PYTHON_RECURSION = 4000
SECONDS_PER_FILE = 60
WORKER_MEMORY_BYTES = 1536 * MEGABYTE
# Of code whose trees the workers keep, between them. A tree takes about a hundred times the room.
KEPT_SOURCE_BYTES = 3 * MEGABYTE
# An audit takes so many Python files at a time.
FILES_PER_PART = 800
# A process lets go of the texts and facts that it has read once they take about this much memory.
HELD_BYTES = 300 * MEGABYTE
# Each part of the model keeps what it has made of so many files.
FILES_IN_MIND = 800
OCCURRENCES_PER_RULE_AND_FILE = 5000
CACHE_BYTES = 1024 * MEGABYTE
