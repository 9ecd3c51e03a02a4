"""`distill`: from a history to fixes, through a language model."""

import json
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click
import msgspec

from sminerctl import output
from sminerctl.client import Client
from sminerctl.distill import consent
from sminerctl.distill.asking import ask_about_new_agents, get_consent
from sminerctl.distill.choice import check_offline, chosen, way_for
from sminerctl.distill.local import LocalWay
from sminerctl.distill.progress import StepBar
from sminerctl.distill.way import Way, WayError, task_answer, unusable_answers
from sminerctl.keys import can_ask, confirm
from sminerctl.options import Options, common_options, with_options
from sminerctl.render import page, wording
from sminerctl.render import report as documents
from sminerctl.render.clean import counted, printable
from sminerctl.render.document import Paragraph
from sminerctl.uploads import FILE, upload
from sminerd.model.errors import SminerError, UsageError
from sminerd.model.settings import DistillSettings
from sminerd.model.tasks import TaskAnswer
from sminerd.model.views import Report
from sminerd.model.ways import Tally
from sminerd.paths import decode_saved


@click.group(invoke_without_command=True, subcommand_metavar="[next | answer]")
@click.option(
    "--with",
    "way",
    type=click.Choice(["claude", "api", "local", "command"]),
    help="Your own Claude Code, an API key, a server on this machine, or any program. By default, as the first time.",
)
@click.option("--command", metavar="CMD", help="A shell command that reads a prompt on stdin, and prints JSON.")
@click.option("--model", metavar="NAME", help="By default, sonnet for claude, and classifier.model for api.")
@click.option("--preview", is_flag=True, help="Print the tasks that are waiting, and send nothing.")
@click.option("--yes", is_flag=True, help="Agree to send, now and later, without being asked.")
@common_options
@click.pass_context
def distill(
    context: click.Context, way: str | None, command: str | None, model: str | None, preview: bool, yes: bool
) -> None:
    """Have a language model turn your history into fixes.

    It reads your new messages, merges the rules that they state, and writes a fix for each with your instruction files
    in view. The first run says what would be sent and to whom, and asks. None of your files changes.

    \b
    Example:
      sminerctl distill
      sminerctl distill --with local --model qwen3
      sminerctl distill --with command --command 'llm -m gpt-5' --yes
    """
    if context.invoked_subcommand:
        if way or command or model or preview or yes:
            raise UsageError(f"`distill {context.invoked_subcommand}` asks no model.", "Leave out the flags before it.")
        return
    options = Options()
    choice = chosen(options.settings, way, command, model)
    taken = way_for(choice, options.settings)
    try_again = consent.last_finished() != _model_used(choice)  # what one model gave up on, another may answer
    if preview:
        _preview(options, taken, try_again=try_again)
        return
    with options.client() as client:
        check_offline(taken.name, options.settings, client)
        tally = Tally()
        agents = ask_about_new_agents(taken, yes=yes)
        waiting = client.next_tasks(1, try_again=try_again, agents=agents)
        if waiting.pending or (yes and not consent.is_on_record(taken.name, taken.recipient)):
            get_consent(client, taken, waiting, yes=yes, quiet=options.json)
            _run(options, taken, choice, tally)
        else:
            tally.given_up = waiting.given_up
        _conclude(options, client.report(), taken, tally)


def _model_used(choice: DistillSettings) -> str:
    """Tells one model from another, as far as sminer can."""
    return f"{choice.way} {choice.command if choice.way == 'command' else choice.model}"


def _preview(options: Options, way: Way, *, try_again: bool) -> None:
    if isinstance(way, LocalWay):  # the size of its tasks depends on its server
        with suppress(SminerError):
            way.prepare()
    with options.client() as client:
        waiting = client.next_tasks(max_characters=way.max_characters, try_again=try_again)
    if options.json:
        sizes = {"calls": waiting.pending, "characters": waiting.characters}
        output.json(sizes | {"with": way.name, "recipient": way.recipient, "model": way.model, "tasks": waiting.tasks})
        return
    for number, task in enumerate(waiting.tasks, 1):
        output.text(f"=== Task {number}, to {task.step}\n{printable(task.prompt)}\n")
    if not waiting.pending:
        output.text("No task is waiting, so nothing would be sent.")
        return
    output.text(printable(f"{consent.amount(waiting)} would go to {way.describe(waiting)}."))
    output.note(
        f"Nothing was sent. Answers lead to further tasks. Over all three steps, what goes is:\n{consent.what_goes()}"
    )


def _run(options: Options, way: Way, choice: DistillSettings, tally: Tally) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # these too must end the programs that a way has started
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    consent.remember_finished("")
    try:
        # A client of its own, whose progress isn't drawn over the bar.
        with StepBar(quiet=options.json) as bar, Client(options.query, bar.show_daemon_progress) as client:
            way.run(client, bar, tally)
        if tally.rejected and not tally.accepted and tally.given_up:
            raise unusable_answers(tally)
        consent.remember_finished(_model_used(choice))
        consent.remember_first_choice(choice)
    except WayError as error:
        raise WayError(error.message, f"{error.hint} {_kept(tally)}".strip()) from None
    except KeyboardInterrupt:
        with suppress(OSError):  # the terminal may be gone
            output.note("\nStopped. The answers so far are kept, and `sminerctl distill` goes on from there.")
        raise
    finally:
        if tally.accepted:  # a way that fails at once, as with a mistyped model, doesn't become the default
            consent.remember_first_choice(choice)


def _kept(tally: Tally) -> str:
    return f"The work so far is kept: {counted(tally.accepted, 'task')} answered." if tally.accepted else ""


def _conclude(options: Options, report: Report, way: Way, tally: Tally) -> None:
    if options.json:
        counts = {name: getattr(tally, name) for name in ("calls", "accepted", "rejected", "given_up")}
        output.json(msgspec.structs.asdict(report) | {"distill": {"with": way.name, "model": way.model} | counts})
        return
    flags = wording.same_view(report.coverage)
    if tally.calls or not report.findings:  # an empty report is short, and says why it is empty
        page.show(documents.report(report))
        output.note("")
    else:
        page.show([Paragraph(f"{wording.coverage(report)} `sminerctl report{flags}` shows them.")])
    output.note(
        f"{counted(tally.accepted, 'task')} answered." if tally.calls else "Nothing was new, so nothing was sent."
    )
    if tally.given_up:
        left = counted(tally.given_up, "message or finding", "messages or findings")
        output.note(f"The model gave no usable answer for {left}. Another may.")
    if tally.calls and (usual := options.settings.distill.way) not in ("", way.name):
        output.note(f"Without --with, `distill` still takes the `{usual}` way. The setting distill.with changes that.")
    if ready := sum(finding.ready for finding in (*report.findings, *report.once)):
        _offer_review(counted(ready, "fix is", "fixes are"), flags)


def _offer_review(fixes_are: str, flags: str) -> None:
    if not (can_ask() and sys.stdout.isatty()):
        output.note(f"{fixes_are} ready. `sminerctl review{flags}` goes through them.")
    elif confirm(f"{fixes_are} ready. Review them now?", default=True):
        from sminerctl.commands.review import review

        click.get_current_context().invoke(review)


@distill.command("next")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Tasks to print. By default, all that wait.")
@with_options
def next_tasks(options: Options, limit: int | None) -> None:
    """Print the waiting tasks as JSON, for any program to answer. Sends nothing.

    Each has id, step, prompt and schema. Later steps appear as earlier ones are answered, until pending is 0.

    \b
    Example:
      sminerctl distill next --limit 3
    """
    with options.client() as client:
        output.json(client.next_tasks(limit))


@distill.command()
@click.argument("file", type=FILE, default="-", required=False)
@with_options
def answer(options: Options, file: Path) -> None:
    """Check and store a JSON list of {"id", "answer"}, from FILE or stdin.

    An answer is a JSON value, or the model's text as it came. It prints JSON: accepted, rejected and pending. What was
    rejected waits as a task again.

    \b
    Example:
      sminerctl distill answer answers.json
    """
    given = upload(file)
    try:
        answers = msgspec.convert(json.loads(decode_saved(given.data)), list[TaskAnswer])
        answers = [task_answer(one.id.encode(errors="replace").decode(), one.answer) for one in answers]
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{given.name} is not a list of answers: {error}. Nothing was stored.",
            'Give a JSON list such as [{"id": "…", "answer": {…}}], with ids from `sminerctl distill next`.',
        ) from None
    with options.client() as client:
        output.json(client.answer_tasks(answers))
