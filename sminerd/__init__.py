"""The sminer daemon: follows coding agents' transcripts and finds the friction that recurs."""

__version__ = "1.1.0"
