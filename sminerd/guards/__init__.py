"""Guards: hooks that are derived from a finding, proven on the history and installed as data."""
