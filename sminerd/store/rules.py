"""The rules that a language model has read in the messages. They were paid for, so no analysis changes them."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import astuple

from sminerd.model.distilled import KnownRule, Mention, RuleState
from sminerd.store import meta
from sminerd.store.database import Connection

_AMONG = "IN (SELECT value FROM json_each(?))"
_NOT_RETRACTED = "turn NOT IN (SELECT turn FROM verdicts WHERE source = 'label' AND NOT lasting)"


def load(db: Connection) -> dict[int, KnownRule]:
    """By id, with only the mentions that still count: none that is excluded, or that the user labelled not lasting."""
    mentions: dict[int, list[Mention]] = {}
    for rule, turn, quote, standing, confidence in db.execute(
        f"""SELECT rule, turn, quote, standing, confidence FROM mentions CROSS JOIN shown ON shown.id = turn
           WHERE {_NOT_RETRACTED} ORDER BY time, turn"""
    ):
        mentions.setdefault(rule, []).append(Mention(turn, quote, bool(standing), confidence))
    # A rule's wording may come from any of its messages, so one that is excluded takes the wording with it.
    hidden = """SELECT rule FROM mentions CROSS JOIN turns ON turns.id = turn JOIN scenes ON scenes.id = scene
                WHERE hidden"""
    tainted = {rule for (rule,) in db.execute(hidden)}
    return {
        rule: KnownRule(rule, (rule not in tainted and text) or said[-1].quote, RuleState(state), tuple(said))
        for rule, text, state in db.execute("SELECT id, text, state FROM rules ORDER BY id")
        if (said := mentions.get(rule))
    }


def mentioned(db: Connection, turns: Iterable[int]) -> set[int]:
    """Those of these messages that have a mention that still counts."""
    query = f"SELECT turn FROM mentions WHERE turn {_AMONG} AND {_NOT_RETRACTED}"
    return {turn for (turn,) in db.execute(query, (meta.listed(turns),))}


def worded(db: Connection, text: str) -> int | None:
    row = db.execute("SELECT id FROM rules WHERE text = ? COLLATE NOCASE AND text != ''", (text,)).fetchone()
    return int(row[0]) if row else None


def named(db: Connection, text: str, state: RuleState) -> int:
    """The rule with this wording, which is added if there is none."""
    insert = "INSERT INTO rules (text, state) VALUES (?, ?) RETURNING id"
    return worded(db, text) or int(db.execute(insert, (text, state)).fetchall()[0][0])


def mention(db: Connection, rule: int, said: Mention) -> None:
    """The rule may have been merged into another, or the message forgotten, while the answer was on its way."""
    db.execute(
        """INSERT OR REPLACE INTO mentions SELECT ?2, coalesce(merged_into, id), ?3, ?4, ?5 FROM rules
           WHERE id = ?1 AND EXISTS (SELECT 1 FROM turns WHERE turns.id = ?2)""",
        (rule, *astuple(said)),
    )


def withdraw(db: Connection, turns: Iterable[int]) -> None:
    """Take back what was read in these messages, for a later reading."""
    db.execute(f"DELETE FROM mentions WHERE turn {_AMONG}", (meta.listed(turns),))


def copy_mentions(db: Connection, originals: Mapping[int, int]) -> None:
    """Give each message the rules of the one with the same words."""
    query = "INSERT OR IGNORE INTO mentions SELECT ?, rule, quote, standing, confidence FROM mentions WHERE turn = ?"
    db.executemany(query, originals.items())


def merge(db: Connection, rules: Sequence[int], text: str) -> None:
    """Make one rule of these, with this wording."""
    survivor, *others = sorted(rules)
    values = (survivor, meta.listed(others))
    db.execute(f"UPDATE OR REPLACE mentions SET rule = ? WHERE rule {_AMONG}", values)
    db.execute(f"UPDATE rules SET merged_into = ?, text = '' WHERE coalesce(merged_into, id) {_AMONG}", values)
    db.execute("UPDATE rules SET text = ? WHERE id = ?", (text, survivor))
    meta.bump(db, meta.REVISION, meta.PRECIOUS)


def mark_compared(db: Connection, rules: Iterable[int]) -> None:
    db.execute(f"UPDATE rules SET state = ? WHERE id {_AMONG}", (RuleState.COMPARED, meta.listed(rules)))
    meta.bump(db, meta.REVISION, meta.PRECIOUS)


def erase_wording(db: Connection, turns: Iterable[int]) -> None:
    """Of the rules that these messages state. From then on such a rule goes by its latest quote."""
    query = f"UPDATE rules SET text = '' WHERE id IN (SELECT rule FROM mentions WHERE turn {_AMONG})"
    db.execute(query, (meta.listed(turns),))


def drop_unmentioned(db: Connection) -> None:
    db.execute("DELETE FROM rules WHERE coalesce(merged_into, id) NOT IN (SELECT rule FROM mentions)")
