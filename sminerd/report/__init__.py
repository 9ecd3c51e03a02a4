"""Ranking, trends and evaluation. Data, not text."""
