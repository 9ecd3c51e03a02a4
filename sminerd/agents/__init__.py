"""Coding agents, each in a package of its own behind the interface in `interface.py`.

`registry.py` lists them. No code outside this package knows an agent's file formats or its tools' names.
"""
