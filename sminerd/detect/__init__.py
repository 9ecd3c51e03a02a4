"""From the turns of one session to signals, with one file for each kind of signal. `session.py` lists them.

A repeated instruction shows only across sessions, so it is counted by grouping: see `cluster/repeats.py`.
"""
