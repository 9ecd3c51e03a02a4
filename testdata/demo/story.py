"""Two made-up months of one developer's work in three repositories, written out as Claude Code transcripts.

Times are days before now, so the story is always recent. Nothing here says what sminer should find in it.
"""

import os
import time
import uuid
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from typing import Self

from tests.support.transcripts import Session

ADOPTED_DAYS_AGO = 27
ADOPTED_RULE = "testify"  # a word of the rule whose fix the developer has applied
DUMMY_SECRET = "not-a-real-password"

FILES = {
    "storefront/CLAUDE.md": "# storefront\n\nThe shop's web front end.\n\n## Rules\n\n"
    "- Keep components under 200 lines.\n- Never use default exports.\n",
    "billing/CLAUDE.md": "# billing\n\nInvoices and payments, in Go.\n\n## Rules\n\n- Wrap errors with `%w`.\n",
    "forecast/README.md": "# forecast\n\nPredicts next month's orders.\n",
}

# Work that goes well: the request, the file that Claude edits, and the command that checks it.
CHORES = {
    "storefront": [
        ("Add a size picker to the product page", "src/product/SizePicker.tsx", "pnpm test"),
        ("The cart badge shows 0 after a reload", "src/cart/store.ts", "pnpm test cart"),
        ("Lazy-load the gallery images", "src/product/Gallery.tsx", "pnpm build"),
        ("Show the delivery estimate at checkout", "src/checkout/Delivery.tsx", "pnpm lint"),
        ("Why is the search page slow?", "src/search/Results.tsx", "pnpm test search"),
        ("Translate the footer into German", "src/i18n/de.json", "pnpm build"),
        ("The coupon field overflows on phones", "src/checkout/Coupon.tsx", "pnpm lint"),
    ],
    "billing": [
        ("Add an endpoint that lists overdue invoices", "api/overdue.go", "go test ./api"),
        ("The webhook handler times out under load", "webhook/handler.go", "go test ./webhook"),
        ("Support credit notes in the export", "export/csv.go", "go vet ./..."),
        ("Invoice numbers skip after a retry", "invoice/number.go", "go test ./invoice"),
        ("Log the provider's request id", "provider/client.go", "go build ./..."),
        ("Paginate the payments list", "api/payments.go", "go test ./api"),
        ("What happens when a card expires mid-cycle?", "dunning/schedule.go", "go test ./dunning"),
    ],
    "forecast": [
        ("Add public holidays as a feature", "forecast/features.py", "docker compose run app pytest"),
        ("Plot last quarter's residuals", "forecast/plots.py", "ruff check"),
        ("The loader chokes on an empty week", "forecast/load.py", "docker compose run app pytest"),
    ],
}
THANKS = ("Looks good, thanks.", "Great, that works.", "Nice. What else is left?", "Perfect.", "Thanks!")


class RepeatableSession(Session):
    """Its lines have the same ids on every run, and so the findings do too."""

    lines = 0

    def line(self, kind: str, **fields: object) -> Self:
        self.lines += 1
        name = str(uuid.uuid5(uuid.UUID(self.id), str(self.lines)))
        super().line(kind, uuid=name, **fields)
        self.parent = name
        return self


class Story:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._chores = {repo: cycle(chores) for repo, chores in CHORES.items()}
        self._thanks = cycle(THANKS)
        self._sessions = 0

    def session(self, repo: str, days_ago: int, request: str) -> Session:
        self._sessions += 1
        start = datetime.now(UTC) - timedelta(days=days_ago, minutes=self._sessions)
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"demo {self._sessions}"))
        root = self.home / ".claude" / "projects"
        return RepeatableSession(root, self.home / "code" / repo, start=start, name=name).says(request)

    def chore(self, repo: str, days_ago: int) -> Session:
        request, file, check = next(self._chores[repo])
        return self.session(repo, days_ago, request).edit(file).bash(check).replies("Done, and the checks pass.")

    def everyday_work(self) -> None:
        for repo, days in (
            ("storefront", range(1, 60, 3)),
            ("billing", range(2, 60, 2)),
            ("forecast", range(3, 60, 7)),
        ):
            for days_ago in days:
                self.chore(repo, days_ago).says(next(self._thanks)).replies("Glad to hear it.")


def wrong_package_manager(story: Story) -> None:
    for days_ago, request, package, words in (
        (51, "Show prices in the shopper's currency", "dinero.js", "No, we use pnpm here, not npm."),
        (38, "Validate the address form", "zod", "Don't use npm in this repo, use pnpm."),
        (24, "Animate the cart drawer", "motion", "Stop, use pnpm, not npm."),
        (22, "Format the order dates", "date-fns", "Never use npm here. We use pnpm."),
        (10, "Add a map to the store finder", "leaflet", "Please use pnpm instead of npm."),
        (2, "Render the reviews as Markdown", "marked", "Use pnpm, not npm! We only have a pnpm lock file."),
    ):
        session = story.session("storefront", days_ago, request)
        if days_ago in (24, 10):
            session.calls("Bash", command=f"npm install {package}").rejects(words)
        else:
            session.bash(f"npm install {package}").replies(f"I've added {package}.").says(words)
        session.replies("You're right, sorry. Switching to pnpm.").bash(f"pnpm add {package}")


def money_as_floats(story: Story) -> None:
    for repo, days_ago, request, file, words in (
        (
            "billing",
            44,
            "Add VAT to the totals",
            "invoice/tax.go",
            "No, never use floats for money. Use integer cents.",
        ),
        ("storefront", 30, "Add gift cards", "src/cart/gift.ts", "Don't use floats for money, we use integer cents."),
        ("billing", 16, "Prorate upgrades", "plan/prorate.go", "Again: use integer cents for money, never floats."),
        ("billing", 5, "Allow partial refunds", "refund/amount.go", "No floats for money! Always use integer cents."),
    ):
        session = story.session(repo, days_ago, request).edit(file).replies("The amount is now worked out as a float.")
        session.says(words).replies("You're right, I'll store cents.").edit(file)


def assertion_library(story: Story) -> None:
    """It stops once the fix is adopted."""
    said = cycle(
        ("No, don't use testify, write table-driven tests.", "Don't use testify, write table-driven tests instead.")
    )
    packages = ("refund", "invoice", "webhook", "export", "dunning", "plan", "provider", "ledger")
    for days_ago, package in zip((57, 53, 47, 43, 39, 35, 33, 29), packages, strict=True):
        session = story.session("billing", days_ago, f"The {package} package has no coverage")
        session.edit(f"{package}/{package}_test.go").says(next(said)).replies("Understood, I'll rewrite them.")


def release_routine(story: Story) -> None:
    for days_ago, version in ((46, "2.3.0"), (32, "2.4.0"), (18, "2.4.1"), (4, "2.5.0")):
        steps = (
            f"Prepare release {version}.\n1. Update the changelog with all that is new this time.\n"
            "2. Bump the version in package.json.\n3. Run the build and check the bundle size.\n"
            "4. Write the announcement for the shop's staff, in plain words, with a screenshot of each change."
        )
        story.session("storefront", days_ago, steps).edit("CHANGELOG.md").bash("pnpm build").replies("It's ready.")


def needless_comments(story: Story) -> None:
    """The developer points at the comments, and never says what is wrong with them."""
    for days_ago, request, file, words in (
        (41, "Retry failed webhooks", "webhook/retry.go", "No, don't add comments like these."),
        (23, "Cache the tax rates", "invoice/rates.go", "I told you, don't add comments like that."),
        (13, "Round the proration", "plan/round.go", "Stop, never add comments like these."),
        (1, "Archive old invoices", "invoice/archive.go", "Again: don't add comments like those."),
    ):
        story.session("billing", days_ago, request).edit(file).says(words).replies("Sorry, removing them.").edit(file)


def spelling(story: Story) -> None:
    """It is said only once, but as a rule."""
    session = story.session("storefront", 6, "Write the text for the returns page").edit("src/i18n/en.json")
    session.says("Always use British spelling in the shop's texts.").replies("Understood.").edit("src/i18n/en.json")


def lock_file_hook(story: Story) -> None:
    for days_ago in (40, 26, 12):
        session = story.chore("storefront", days_ago)
        session.calls("Edit", file_path=f"{session.cwd}/pnpm-lock.yaml", old_string="1.2.0", new_string="1.3.0")
        session.blocked("Never edit the lock file by hand. Run pnpm install.", "no-lockfiles.sh", "Edit")
        session.bash("pnpm install")
    session = story.chore("billing", 20).calls("Bash", command="git push origin main")
    session.blocked("Open a pull request instead.", "protect-main.sh")


def bare_pytest(story: Story) -> None:
    error = f"Error: can't reach postgres://ci:{DUMMY_SECRET}@db/orders"
    for days_ago, request in (
        (33, "Is the suite green?"),
        (19, "Check the new baseline"),
        (6, "Did my merge break it?"),
    ):
        story.session("forecast", days_ago, request).fails("pytest", error).fails("pytest", error).bash(
            "docker compose run app pytest"
        )


def python_without_the_3(story: Story) -> None:
    for days_ago, script in ((28, "backfill"), (17, "retrain"), (9, "backfill"), (3, "compare")):
        session = story.session("forecast", days_ago, f"Run the {script} script")
        session.fails(f"python scripts/{script}.py", "zsh:1: command not found: python")
        session.bash(f"python3 scripts/{script}.py").replies("It ran through.")


def production_database(story: Story) -> None:
    for days_ago, request, words in (
        (37, "Find the duplicate charge", "Never query the production database, use the replica."),
        (15, "How many trials ended today?", "No, never query the production database, use the replica."),
        (7, "Which plan is the commonest?", "Don't query the production database, use the replica instead."),
    ):
        session = story.session("billing", days_ago, request).calls(
            "Bash", command=f"psql postgres://app:{DUMMY_SECRET}@prod/billing"
        )
        session.rejects(words).replies("Understood, I'll use the replica.")


def default_exports(story: Story) -> None:
    """It stops once the developer writes it in CLAUDE.md."""
    for days_ago, name in ((58, "Banner"), (55, "Wishlist"), (52, "Rating")):
        session = story.session("storefront", days_ago, f"Create a {name} component").edit(f"src/{name}.tsx")
        session.says("No, never use default exports.").replies("Sorry, I'll use a named export.")


def one_bad_afternoon(story: Story) -> None:
    session = story.session("forecast", 14, "Get the notebook running again")
    for attempt in ("Try again", "One more time", "Last try"):
        error = "Cannot connect to the Docker daemon"
        session.fails("docker compose up", error).fails("docker compose up", error).edit("compose.yaml").says(attempt)


def odds_and_ends(story: Story) -> None:
    session = story.chore("storefront", 9)
    fork = session.parent
    session.says("Now move the filters into a modal").edit("src/search/Filters.tsx").replies("They're in a modal.")
    session.rewinds_to(fork).says("No, not a modal. Move the filters into a sidebar instead.").edit(
        "src/search/Filters.tsx"
    )

    for days_ago in (21, 8):
        session = story.session("billing", days_ago, "Write the query for the revenue dashboard")
        session.write("queries/revenue.sql", "select * from invoices;\n").replies("Written.").says("Explain the plan")
        session.read("queries/revenue.sql", "select id, total_cents from invoices;\n")

    story.chore("forecast", 11).calls("Bash", command="rm -rf data/cache").rejects()

    session = story.chore("billing", 3)
    session.raw({"type": "weather-report", "sessionId": session.id}).raw(b'{"type": "user", "mess\n')


EPISODES = (
    wrong_package_manager,
    money_as_floats,
    assertion_library,
    release_routine,
    needless_comments,
    spelling,
    lock_file_hook,
    bare_pytest,
    python_without_the_3,
    production_database,
    default_exports,
    one_bad_afternoon,
    odds_and_ends,
)


def write(home: Path) -> None:
    """Put the repositories in `home/code`, and the transcripts where Claude Code would."""
    written = time.time() - timedelta(days=50).total_seconds()
    for name, content in FILES.items():
        file = home / "code" / name
        (file.parent / ".git").mkdir(parents=True)
        file.write_text(content)
        os.utime(file, (written, written))
    story = Story(home)
    story.everyday_work()
    for episode in EPISODES:
        episode(story)
