"""Classes as Python builds them: their order of bases, their members and their fields."""
