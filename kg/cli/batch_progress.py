"""What a batch run shows: a progress bar, a line for each failure, a report and a summary."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO

import typer
from rich.progress import Progress

from kg.batch.outcomes import Outcome, Status, Summary
from kg.cli.console import printable, progress_bar, report
from kg.ontology.support.errors import KgError

LOG_SECONDS = 60
"""Without a terminal, progress is a line this often."""
MAX_WARNED_PAPERS = 20
MAX_RECAPPED_FAILURES = 20
QUIET_RECAP_PAPERS = 20
"""In a shorter run, the failures are still on the screen."""


class RunView:
    def __init__(
        self, bar: Progress, report_file: IO[str] | None, shares_screen: bool, quiet: bool
    ) -> None:
        self.summary = Summary()
        self._bar, self._report_file, self._shares_screen = bar, report_file, shares_screen
        self._task = bar.add_task("Papers", total=None)
        self._started = self._logged = time.monotonic()
        self._warned, self._quiet = 0, quiet

    def progress(self, done: int, total: int) -> None:
        now = time.monotonic()
        # Skipped papers take no time, and must not make the estimate hopeful.
        skipped = self.summary.papers[Status.UNCHANGED]
        self._bar.update(
            self._task,
            completed=done - skipped,
            total=total - skipped,
            description=f"Papers ({skipped:,} unchanged)" if skipped else "Papers",
        )
        is_logged = self._bar.disable and not self._quiet
        if is_logged and now > self._logged + LOG_SECONDS and skipped < done < total:
            self._logged = now
            left = (now - self._started) * (total - done) / (done - skipped)
            report(f"{done:,} of {total:,} papers; about {_duration(left)} left")

    def show(self, outcome: Outcome) -> None:
        self.summary.count(outcome)
        if self._report_file:
            print(outcome.to_json(), file=self._report_file, flush=True)
        if outcome.status == Status.FAILED:
            self._say(f"error: {outcome.source}: {outcome.detail}")
        elif self._quiet:
            return
        elif outcome.status == Status.SUPERSEDED:
            self._say(f"{outcome.source}: left out, since {outcome.detail} is the same paper")
        elif outcome.record and outcome.record.warnings:
            self._warned += 1
            for warning in outcome.record.warnings * (self._warned <= MAX_WARNED_PAPERS):
                self._say(f"warning: {outcome.source}: {warning}")

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Takes the bar away while data is printed to the same screen."""
        is_in_the_way = self._shares_screen and not self._bar.disable
        if is_in_the_way:
            self._bar.stop()
        yield
        if is_in_the_way:
            sys.stdout.flush()
            self._bar.start()

    def sum_up(self) -> None:
        failures = self.summary.failures
        if self._warned > MAX_WARNED_PAPERS:
            more = self._warned - MAX_WARNED_PAPERS
            report(f"{more:,} more papers have warnings; --report FILE lists them.")
        if failures and self.summary.papers.total() > QUIET_RECAP_PAPERS:
            report("Failed:")
            for source, cause in failures[:MAX_RECAPPED_FAILURES]:
                report(f"  {source}: {cause}")
            if len(failures) > MAX_RECAPPED_FAILURES:
                report(f"  and {len(failures) - MAX_RECAPPED_FAILURES:,} more")
        if not self._quiet:
            report(f"{self.summary} ({_duration(time.monotonic() - self._started)})")

    def _say(self, message: str) -> None:
        message = message.replace("\n", " ")
        if self._bar.disable:
            report(message)
        else:
            self._bar.console.out(printable(message), highlight=False)


@contextmanager
def run_view(
    report_path: Path | None, *, shares_screen: bool = False, quiet: bool = False
) -> Iterator[RunView]:
    """Ends with the summary, and with exit status 1 if a paper failed.

    With `quiet`, only failures are told."""
    with ExitStack() as stack:
        file = stack.enter_context(report_path.open("w", encoding="utf-8")) if report_path else None
        bar = progress_bar()
        view = RunView(bar, file, shares_screen, quiet)
        try:
            with bar:
                yield view
        except KeyboardInterrupt:
            view.sum_up()
            report("Stopped. Run the same command again to resume.")
            raise typer.Exit(130) from None
        except (KgError, OSError) as error:
            if view.summary.papers[Status.EXTRACTED] and not isinstance(error, BrokenPipeError):
                view.sum_up()
                report("Stopped by the error below. Once it is mended, the same command resumes.")
            raise
    view.sum_up()
    if view.summary.failures:
        raise typer.Exit(1)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))
