"""Ranking, trends and tallies, as data. sminerctl draws them."""
