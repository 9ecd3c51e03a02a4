"""The sminer client: commands, and the drawing of their results."""
