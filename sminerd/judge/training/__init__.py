"""Fit the judge's weights. Only this package needs numpy."""
