"""Rules about YAML configs and how they compose."""
