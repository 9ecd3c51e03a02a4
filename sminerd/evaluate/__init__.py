"""Scoring sminer against labelled messages, pairs and whole histories."""
