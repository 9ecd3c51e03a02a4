"""Threads, scheduled jobs and child processes that join the stages to the store."""
