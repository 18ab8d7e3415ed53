"""Jobs of several processes: ranks, the tests that part them, and the calls that they make together."""
