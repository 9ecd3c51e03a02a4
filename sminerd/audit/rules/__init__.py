"""The kinds of written rule whose meaning is plain enough to be checked against the calls, with no model."""
