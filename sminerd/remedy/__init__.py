"""Which fix a finding gets, in what words, and in which file."""
