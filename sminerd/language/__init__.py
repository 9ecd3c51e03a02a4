"""Plain-Python work on people's words, shared by the stages."""
