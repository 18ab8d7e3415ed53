"""What becomes of a rule's occurrences: level, identity, status, waivers, grouping and the gate."""
