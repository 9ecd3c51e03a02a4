"""The parts of the installed `guard.py`. They use only the standard library, and run on Python 3.9."""
