"""Methods for `doctor`."""

import sqlite3

from sminerd.model.health import Checkup, Delivery
from sminerd.model.requests import Query
from sminerd.notify import desktop, wording
from sminerd.rpc.call import Call
from sminerd.store import database


def check(call: Call, request: Query) -> Checkup:
    """Reads every page of the database. It reports damage, and mends none."""
    return Checkup(_damage(call), desktop.probe(), call.runtime.settings.notifications.enabled)


def _damage(call: Call) -> str:
    try:
        with call.db.read() as db:
            database.check(db)
    except (sqlite3.DatabaseError, database.CorruptError) as error:
        if not database.is_corruption(error):
            raise
        return str(error)
    return ""


def test_notification(call: Call, request: Query) -> Delivery:
    """Sent even if notifications are off, and not counted against the day's limit."""
    return desktop.send(wording.TEST)
