"""When the pipeline runs: the daemon's threads, its child processes and its schedule."""
