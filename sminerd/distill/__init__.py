"""Tasks for a language model, in three steps (read, merge, write), and the checks on its answers."""
