"""Reading shell command lines, and what is known of the programs in them."""
