"""Desktop notifications: when to send one, what it says, and how it gets there."""
