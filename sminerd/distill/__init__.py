"""Asking a language model: the rubric, what is sent, and what is believed of the answer."""
