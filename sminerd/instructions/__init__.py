"""Instruction files such as CLAUDE.md, as lines that can be read, dated and edited."""
