"""Claude Code's transcript format. No other package knows it."""
