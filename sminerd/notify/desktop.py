"""This platform's way to the desktop. `send` shows a notification; `probe` only finds out whether it could."""

import sys

if sys.platform == "darwin":
    from sminerd.notify.osascript import probe, send
else:
    from sminerd.notify.dbus import probe, send

__all__ = ["probe", "send"]
