"""Putting a fix into the user's files and taking it out again: plans, patches, receipts and decisions."""
