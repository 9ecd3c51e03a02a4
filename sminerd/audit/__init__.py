"""Checks what the user has already written against their files and their history. One file for each check."""
