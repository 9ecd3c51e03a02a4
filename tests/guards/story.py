"""A history told as a story, at the level of turns: `story.session().bash("npm i").objects("no, use pnpm")`."""

from itertools import count

from msgspec.structs import replace

from sminerd.agents.registry import action_from_text
from sminerd.guards.prove import prove
from sminerd.model.actions import NO_ACTION
from sminerd.model.cases import Case, Evidence
from sminerd.model.signals import SignalKind
from sminerd.model.turns import Channel, Scene, Turn, TurnKind

REPO = "/srv/shop"


class Story:
    def __init__(self):
        self.transcripts = []
        self.marked = []  # (turns, index, confirmed) of each piece of evidence
        self.ids = count(1)
        self.passes = 0
        self.time = 0.0

    def session(self, branch="topic", repo=REPO):
        self.transcripts.append([])
        self.scene = Scene(f"s{len(self.transcripts)}", repo, branch, repo=repo)
        return self.says("Let's get going.")

    def moves_to(self, repo):
        self.scene = replace(self.scene, cwd=repo, repo=repo)
        return self

    def add(self, kind, text="", name="", ref=0):
        self.time += 1
        detail = action_from_text(name).kind.value if kind is TurnKind.CALL else ""
        self.transcripts[-1].append(Turn(next(self.ids), kind, self.scene, "", self.time, text, name, detail, ref))
        return self

    def call(self, tool, target=""):
        self.ref = next(self.ids)
        return self.add(TurnKind.CALL, target, tool, self.ref)

    def bash(self, line):
        return self.call("Bash", line)

    def edit(self, path):
        return self.call("Edit", f"{self.scene.repo}/{path}")

    def blocked(self, reason="Not allowed."):
        return self.add(TurnKind.BLOCK, reason, "PreToolUse:Bash", self.ref)

    def rejected(self):
        return self.add(TurnKind.REJECTION, ref=self.ref)

    def says(self, words):
        return self.add(TurnKind.MESSAGE, words, Channel.PROMPT)

    def counts(self, confirmed=True):
        """Make the latest turn evidence for the story's finding."""
        self.marked.append((self.transcripts[-1], len(self.transcripts[-1]) - 1, confirmed))
        return self

    def objects(self, words):
        return self.says(words).counts()

    def asks(self, words):
        return self.says(words).counts(confirmed=False)

    def case(self, kind=SignalKind.CORRECTION, **fields):
        evidence = []
        for turns, at, confirmed in self.marked:
            before, after = ([t.action for t in part if t.kind is TurnKind.CALL] for part in (turns[:at], turns[at:]))
            turn, actions = turns[at], ([NO_ACTION, *before][-1], [*after, NO_ACTION][0])
            evidence.append(Evidence(turn.id, kind, turn.scene, turn.time, turn.text, turn.text, *actions, confirmed))
        return Case("f1", kind, evidence[0].sentence, tuple(evidence), **fields)

    def proof(self, **fields):
        return prove([self.case(**fields)], self).get("f1")

    def streams(self, repos=None):
        self.passes += 1
        return iter(self.transcripts)

    streams_through = streams

    def objections(self):
        return frozenset(turns[at].id for turns, at, confirmed in self.marked if confirmed)


def thrice(before, words, after="", branch="topic"):
    """Three sessions in which Claude acts, is corrected and acts again. An action is a command or `Edit PATH`."""
    story = Story()

    def act(action):
        return story.edit(action[5:]) if action.startswith("Edit ") else story.bash(action)

    for _ in range(3):
        story.session(branch)
        act(before).objects(words)
        if after:
            act(after)
    return story
