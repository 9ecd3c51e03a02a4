"""Takes the daemon's tasks to a language model, in the foreground. There is a file for each way to reach one."""
