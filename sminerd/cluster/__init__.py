"""From statements to groups that each hold one rule, and from groups to stable ids."""
