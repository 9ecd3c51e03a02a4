"""Stands in for a language model: answers any of distill's tasks from its prompt alone, by a script."""

import json
import re

from sminerd.model.tasks import TaskAnswer

TESTIFY = "Write table-driven tests, without testify."


def step_of(prompt):
    return "read" if "\n# Known rules" in prompt else "merge" if "\n# Rules\n" in prompt else "write"


def items(prompt, heading):
    """The lines of JSON under one of a prompt's headings."""
    section = re.split(r"\n# ", prompt.split(f"\n# {heading}", 1)[1], maxsplit=1)[0]
    return [json.loads(line) for line in section.split("\n") if line.startswith("{")]


def fix(finding, form="line", **fields):
    """An entry of the write step's answer."""
    rule = finding["rule"]
    return {"finding": finding["id"], "fix": form, "rule": rule, "file": "CLAUDE.md", "text": f"- {rule}"} | fields


class Answerer:
    """`rules` has, by a word, the rule that any message with that word states. `write` answers for one finding."""

    def __init__(self, rules=None, *, write=fix, same=(), conflicts=(), standing=False, confidence=0.9):
        self.rules = {"testify": TESTIFY} if rules is None else rules
        self.write = write
        self.conflicts = list(conflicts)
        self.same = same  # the wordings that the merge step takes for one rule
        self.mention = {"standing": standing, "confidence": confidence}
        self.prompts = []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return getattr(self, f"_{step_of(prompt)}")(prompt)

    def _read(self, prompt):
        known = {rule["text"]: rule["id"] for rule in items(prompt, "Known rules")}
        messages = [
            {
                "n": message["n"],
                "pushback": message["text"].startswith("No"),
                "rules": [
                    {"rule": known.get(rule, word), "quote": sentence, **self.mention}
                    for word, rule in self.rules.items()
                    for sentence in [one for one in re.split(r"(?<=[.?]) ", message["text"]) if word in one][:1]
                ],
            }
            for message in items(prompt, "Messages")
        ]
        return {
            "new_rules": [{"name": word, "text": rule} for word, rule in self.rules.items() if rule not in known],
            "messages": [message for message in messages if message["pushback"] or message["rules"]],
            "last_read": messages[-1]["n"],
        }

    def _merge(self, prompt):
        ids = [rule["id"] for rule in items(prompt, "Rules") if rule["text"] in self.same]
        return {"groups": [{"rules": ids, "text": self.same[0]}] if len(ids) > 1 else []}

    def _write(self, prompt):
        return {"fixes": [self.write(finding) for finding in items(prompt, "Findings")], "conflicts": self.conflicts}

    def run(self, client, until=None):
        """Answer all tasks, or those before a step. Gives the steps of the tasks that it answered."""
        steps = []
        while (tasks := client.next_tasks().tasks) and tasks[0].step != until:
            steps += [task.step for task in tasks]
            self.last = client.answer_tasks([TaskAnswer(task.id, self(task.prompt)) for task in tasks])
        return steps
