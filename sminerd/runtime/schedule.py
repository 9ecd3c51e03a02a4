"""The periodic jobs. Each is a short tick that checks whether it is due, so sleep and clock changes can't skip one."""

import logging
from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from sminerd.runtime.shared import Runtime
from sminerd.runtime.worker import EndingError, explain

log = logging.getLogger(__name__)

_PERIOD = 60


class Schedule:
    def __init__(self, runtime: Runtime, jobs: Mapping[str, Callable[[], None]]) -> None:
        """Each job runs now, and then once a minute."""
        logging.getLogger("apscheduler").setLevel(
            logging.ERROR
        )  # it would log every tick, and an idle daemon is silent
        self._runtime = runtime
        self._names = tuple(jobs)
        self._errors: dict[str, str] = {}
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

    def stop(self) -> None:
        self._scheduler.shutdown()

    def _run(self, name: str, job: Callable[[], None]) -> None:
        try:
            job()
            self._errors.pop(name, None)
        except EndingError:
            pass
        except Exception as error:
            message = explain(error, self._runtime).message
            if self._errors.get(name) != message:
                log.warning("%s: %s", name, message)
            self._errors[name] = message
