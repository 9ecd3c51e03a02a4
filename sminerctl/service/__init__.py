"""Keeps the daemon on, as a systemd user unit or a launchd agent."""
