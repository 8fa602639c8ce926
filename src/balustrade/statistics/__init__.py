"""The bootstrap, and the estimates and tests that rest on it."""
