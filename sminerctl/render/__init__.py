"""Data in; terminal text, Markdown or HTML out."""
