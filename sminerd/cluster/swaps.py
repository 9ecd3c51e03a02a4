"""What a correction made the agent do: `npm install` was rejected, and `pnpm add` took its place.

That tells the rule in any language, and when the words say only "wrong package manager".
"""

from msgspec import Struct

from sminerd.language.tokens import tokens
from sminerd.model.actions import Action
from sminerd.shell.catalogue import do_one_job
from sminerd.shell.names import head


class Swap(Struct, frozen=True):
    rejected: str
    replacement: str

    @property
    def rule(self) -> str:
        return f"Use `{self.replacement}` instead of `{self.rejected}`"

    @property
    def gist(self) -> str:
        """The rule as a person would put it, with the programs alone."""
        return f"use {self.replacement.split()[0]}, not {self.rejected.split()[0]}"

    def is_named_in(self, text: str) -> bool:
        """Whether the text has a word that tells the two commands apart."""
        return not (set(self.rejected.split()) ^ set(self.replacement.split())).isdisjoint(tokens(text))


def swap_between(before: Action, after: Action) -> Swap | None:
    """For the calls on either side of a correction: their commands, if the two do one job."""
    swap = Swap(head(before.command), head(after.command))
    return swap if do_one_job(swap.rejected, swap.replacement) else None
