"""From transcript files to turns: find, tail, parse, redact."""
