"""From turns to signals, with one file for each kind of signal.

Six detectors read a window of one session. The seventh, `repeated_instruction`, compares sessions, so it runs on
the groups that clustering makes.
"""
