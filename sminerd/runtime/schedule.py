"""The periodic jobs. Each is a short tick that checks whether it is due, so sleep and clock changes can't skip one."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from sminerd.model.errors import SminerError
from sminerd.model.status import Problem
from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import EndingError, explain, stuck

log = logging.getLogger(__name__)

_PERIOD = 60
_PATIENCE = 3_600  # seconds after which a job counts as stuck. The nightly one waits for a whole backfill
_REST = 50  # a job that fails rests this many times as long as it ran, since a backup can take a while to fail
_STOP_SECONDS = 30


class _Failure(NamedTuple):
    error: SminerError
    rests_until: float  # the job's ticks are passed over until then


class Schedule:
    def __init__(self, runtime: Runtime, jobs: Mapping[str, Callable[[], None]]) -> None:
        """Each job runs now, and then once a minute."""
        logging.getLogger("apscheduler").setLevel(logging.ERROR)  # or it would log every tick
        self._runtime = runtime
        self._names = tuple(jobs)
        self._failures: dict[str, _Failure] = {}
        self._running: dict[str, tuple[float, int]] = {}  # job -> since when, and in which thread
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(len(jobs))},
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )
        for name, job in jobs.items():
            now = datetime.now(UTC)
            self._scheduler.add_job(self._run, "interval", (name, job), id=name, seconds=_PERIOD, next_run_time=now)
        self._scheduler.start()

    def now(self, name: str) -> None:
        self._scheduler.modify_job(name, next_run_time=datetime.now(UTC))

    def next_run(self, name: str) -> float:
        moment: datetime = self._scheduler.get_job(name).next_run_time
        return moment.timestamp()

    def follow_clock(self) -> None:
        """Bring forward the jobs that a clock set back has left far in the future."""
        for name in self._names:
            if self.next_run(name) > datetime.now(UTC).timestamp() + _PERIOD + 1:
                self.now(name)

    def problems(self) -> list[Problem]:
        """The jobs whose last run failed, or doesn't end."""
        errors = {name: failure.error for name, failure in self._failures.copy().items()}
        for name, (began, thread) in self._running.copy().items():
            if time.monotonic() - began > _PATIENCE:
                errors[name] = stuck("it", thread)
        return [Problem(f"The {name} job isn't getting done. {one.message}", one.hint) for name, one in errors.items()]

    def stop(self) -> None:
        """It waits for a backup in progress, but not for ever."""
        stopping = threading.Thread(target=self._scheduler.shutdown, daemon=True)
        stopping.start()
        stopping.join(_STOP_SECONDS)

    def _run(self, name: str, job: Callable[[], None]) -> None:
        began, last = time.monotonic(), self._failures.get(name)
        if last and began < last.rests_until:
            return
        self._running[name] = began, threading.get_ident()
        try:
            job()
            self._failures.pop(name, None)
        except EndingError:
            pass
        except Exception as cause:
            error, now = explain(cause, self._runtime), time.monotonic()
            if last is None or last.error.message != error.message:
                log.warning("%s: %s", name, error.message)
            self._failures[name] = _Failure(error, now + min(_REST * (now - began), _PATIENCE))
        finally:
            del self._running[name]
