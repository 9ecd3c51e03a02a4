"""Claude Code: its transcripts, its instruction files, and how it takes skills and hooks."""
