"""Shows which of the three steps a run has reached."""

import sys
from typing import TYPE_CHECKING, Self

from sminerctl import output
from sminerd.model import views
from sminerd.model.tasks import Step

if TYPE_CHECKING:
    from rich.progress import Progress

_LABELS = {
    Step.READ: "1/3 Reading your messages",
    Step.MERGE: "2/3 Merging the rules",
    Step.WRITE: "3/3 Writing the fixes",
}


class StepBar:
    """A bar for each step on a terminal, and elsewhere a line for each."""

    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._step: Step | None = None
        self._done_before = 0  # in the earlier steps
        self._bars: Progress | None = None

    def __enter__(self) -> Self:
        if output.is_fancy(sys.stderr):
            from rich import console, progress  # rich is slow to import

            self._bars = progress.Progress(
                progress.SpinnerColumn(finished_text="✓"),
                "{task.description}",
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                console=console.Console(stderr=True),
            )
            self._bars.start()
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if self._bars:
            if error is None:
                self._finish_step(self._bars)
            self._bars.stop()

    def show_step(self, step: Step, done: int, waiting: int) -> None:
        """`done` counts the tasks of the whole run."""
        if step is not self._step:
            self._step, self._done_before = step, done
            if self._bars:
                self._finish_step(self._bars)
                self._bars.add_task(_LABELS[step])
            elif not self._quiet:
                output.note(f"{_LABELS[step]}…")
        if self._bars:
            done -= self._done_before
            self._bars.update(self._bars.task_ids[-1], completed=done, total=done + waiting)

    def show_daemon_progress(self, progress: views.Progress | None) -> None:
        """The daemon names a step as its stage while it makes the calls itself."""
        if progress and progress.stage in _LABELS:
            self.show_step(Step(progress.stage), progress.done, progress.total - progress.done)

    @staticmethod
    def _finish_step(bars: "Progress") -> None:
        for bar in bars.tasks[-1:]:
            bars.update(bar.id, completed=bar.total)
