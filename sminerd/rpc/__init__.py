"""The socket server and its methods."""
