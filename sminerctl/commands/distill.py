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
from sminerctl.distill.choice import check_offline, chosen, way_for
from sminerctl.distill.local import LocalWay
from sminerctl.distill.progress import StepBar
from sminerctl.distill.way import Way, WayError, task_answer, unusable_answers
from sminerctl.options import Options, common_options, with_options
from sminerctl.render import page
from sminerctl.render import report as documents
from sminerctl.render.clean import counted, one_line, printable
from sminerctl.uploads import FILE, upload
from sminerd.model.agents import titles
from sminerd.model.errors import PreconditionError, SminerError, UsageError
from sminerd.model.settings import DistillSettings
from sminerd.model.tasks import MAX_PROMPT, TaskAnswer, Tasks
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
    try_again = consent.last_finished() != _identity(choice)  # what one model gave up on, another may answer
    if preview:
        _preview(options, taken, try_again=try_again)
        return
    with options.client() as client:
        check_offline(taken.name, options.settings, client)
        tally = Tally()
        agents = _ask_about_new_agents(taken, yes=yes)
        waiting = client.next_tasks(1, try_again=try_again, agents=agents)
        if waiting.pending or (yes and not consent.is_on_record(taken.name, taken.recipient)):
            _get_consent(options, client, taken, waiting, yes=yes)
            _run(options, taken, choice, tally)
        else:
            tally.given_up = waiting.given_up
        _conclude(options, client.report(), taken, tally)


def _ask_about_new_agents(way: Way, *, yes: bool) -> tuple[str, ...] | None:
    """Gives the agents that an earlier consent covers, which the user may widen here. None if there is no consent."""
    if not consent.is_on_record(way.name, way.recipient):
        return None
    if new := consent.agents_left_out(way.name, way.recipient):
        output.note(
            f"sminer now reads {titles(new)} too, which your consent to {one_line(way.recipient)} doesn't cover."
        )
        if yes or (consent.can_ask() and consent.confirm("Send from those sessions as well?")):
            consent.give(way.name, way.recipient)
            output.note("From now on it does.")
        else:
            output.note("Those sessions are left out. To agree, add --yes.")
    return consent.agents_covered(way.name, way.recipient)


def _identity(choice: DistillSettings) -> str:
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


def _get_consent(options: Options, client: Client, way: Way, waiting: Tasks, *, yes: bool) -> None:
    """Returns only if the way is ready, and the user has agreed, now or before, to this way and its recipient."""
    on_record = consent.is_on_record(way.name, way.recipient)
    if not (on_record or yes or consent.can_ask()):
        raise PreconditionError(
            f"You haven't agreed to send your messages, the agent's commands and your instruction files to "
            f"{one_line(way.recipient)} by the `{way.name}` way, and there is no terminal to ask on. Nothing was sent.",
            "`sminerctl distill --preview` shows what would go. To agree, add --yes.",
        )
    way.prepare()
    if way.max_characters != MAX_PROMPT:
        agents = consent.agents_covered(way.name, way.recipient) if on_record else None
        waiting = client.next_tasks(1, max_characters=way.max_characters, agents=agents)
    if not (on_record or yes):
        output.note(consent.notice(way.describe(waiting), waiting))
        if not consent.confirm("Send them?"):
            raise PreconditionError("Nothing was sent.", "`sminerctl report` shows what sminer finds without a model.")
    elif waiting.pending and not options.json:
        whom = way.describe(waiting)
        output.note(f"Sending {consent.amount(waiting)} to {whom}." if on_record else consent.notice(whom, waiting))
    way.ask_for_missing_key()
    if not on_record:
        consent.give(way.name, way.recipient)


def _run(options: Options, way: Way, choice: DistillSettings, tally: Tally) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # these too must end the programs that a way has started
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    consent.remember_finished("")
    try:
        # A client of its own, whose progress isn't drawn over the bar.
        with StepBar(quiet=options.json) as bar, Client(options.query, bar.show_daemons) as client:
            way.run(client, bar, tally)
        if tally.rejected and not tally.accepted and tally.given_up:
            raise unusable_answers(tally)
        consent.remember_finished(_identity(choice))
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
    page.show(documents.report(report))
    output.note(
        f"\n{counted(tally.accepted, 'task')} answered." if tally.calls else "\nNothing was new, so nothing was sent."
    )
    if tally.given_up:
        output.note(f"The model gave no usable answer for {tally.given_up:,} messages or findings. Another may.")
    if tally.calls and (usual := options.settings.distill.way) not in ("", way.name):
        output.note(f"Without --with, `distill` still takes the `{usual}` way. The setting distill.with changes that.")
    if ready := sum(finding.ready for finding in (*report.findings, *report.once)):
        _offer_review(counted(ready, "fix is", "fixes are"))


def _offer_review(fixes_are: str) -> None:
    if not (consent.can_ask() and sys.stdout.isatty()):
        output.note(f"{fixes_are} ready. `sminerctl review` goes through them.")
    elif consent.confirm(f"{fixes_are} ready. Review them now?", default=True):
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
