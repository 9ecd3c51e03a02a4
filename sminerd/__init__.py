"""The sminer daemon: follows Claude Code transcripts and finds the friction that recurs."""

__version__ = "1.0.0"
