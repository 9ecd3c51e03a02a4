"""Joins the stages to the store. Each file finds what is pending for one stage, runs it and stores the result."""
