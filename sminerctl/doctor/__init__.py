"""The checks of `sminerctl doctor`. They start no daemon, change nothing and use no network."""
