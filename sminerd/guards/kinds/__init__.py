"""One file for each kind of guard: how it is derived from the remarks of a finding."""
