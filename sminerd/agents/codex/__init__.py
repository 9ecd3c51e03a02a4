"""Codex CLI, and the apps that are built on it."""
