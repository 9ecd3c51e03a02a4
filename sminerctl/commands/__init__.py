"""One file for each command group."""
