"""Statements for clustering tests, with a judgement that the test chooses."""

from itertools import count

from sminerd.agents.registry import action_from_text
from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.group import group
from sminerd.model.signals import Judgement, Message, SignalKind, Statement

_ids = count(1)


def typed(text, *, session=None, chance=0.05, after_tool=True, **fields):
    """A message with no pushback, in a session of its own. `chance` is the judge's for lasting guidance."""
    judgement = Judgement(0.02, chance, False, chance >= 0.5, chance >= 0.1)
    return _statement(Message(text, after_tool=after_tool), judgement, session, fields)


def corrected(text, *, session=None, chance=0.1, action="", next_action="", **fields):
    """Confirmed pushback, which on its own is not lasting unless `chance` says so."""
    judgement = Judgement(0.9, chance, True, chance >= 0.5, True)
    message = Message(text, action=action_from_text(action), next_action=action_from_text(next_action))
    return _statement(message, judgement, session, {"kind": SignalKind.CORRECTION, **fields})


def _statement(message, judgement, session, fields):
    number = next(_ids)
    return Statement(number, session or f"session-{number}", "/repo", float(number), message, judgement, **fields)


def grouped(statements, embedder=BUILTIN):
    """Each group as the places of its members in `statements`."""
    places = {said.id: place for place, said in enumerate(statements)}
    return sorted(sorted(places[member.id] for member in found.members) for found in group(statements, embedder))


def titles(statements):
    return [found.title for found in group(statements, BUILTIN)]
