"""Configs that hold text for another program."""

# Kubernetes, Docker, SkyPilot, GitLab and GitHub expect a shell's text under these.
_OF_COMMANDS = ("script", "cmd", "command", "commands", "run", "args", "entrypoint", "shell", "setup")

KEYS_OF_TEXTS = frozenset({*_OF_COMMANDS, "template", "prompt"})
"""A shell or `string.Template` has a `${name}` of its own."""
