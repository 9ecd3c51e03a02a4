"""Coding agents, each in a package of its own behind the interface in `agent.py` and `setup.py`.

`registry.py` lists them. No code outside this package knows an agent's file formats or its tools' names.
"""
