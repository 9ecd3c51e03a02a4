"""Stumbles: calls that the agent gets wrong in session after session, for the same avoidable reason.

`causes.py` lists the kinds of cause. Each has a file, which spots it in one failed call and words its fix.
"""
