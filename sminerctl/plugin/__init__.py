"""The plugin for Claude Code: its files, and what its skill and its hook run."""
