"""Draws the report as one HTML file that loads nothing.

Jinja escapes every value. As a second line of defence, the page's policy admits only its own style sheet and script,
by their hashes. That rules out `style` attributes too, so whatever has a size is drawn in SVG.
"""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from sminerctl.render import agents, audit, clean, drafts, figures, stumbles, weeks, wording
from sminerctl.render.document import spans
from sminerd import __version__
from sminerd.model.views import Report


def draw(report: Report) -> str:
    report = agents.named_once(report)
    style, script = _asset("report.css"), _asset("filter.js")
    ready, unready = drafts.split(report.findings)
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
    return (
        _environment()
        .get_template("report.html")
        .render(
            report=report,
            ready=ready,
            unready=unready,
            stumble_costs=stumbles.costs(report),
            idle=weeks.idle_since(report.findings),
            shared=wording.shared_notes([*ready, *unready]),
            style=style,
            script=script,
            policy=f"{policy}; base-uri 'none'; form-action 'none'",
            version=__version__,
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sminerctl.render", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "agents": agents,
        "audit": audit,
        "wording": wording,
        "figures": figures,
        "drafts": drafts,
        "stumbles": stumbles,
    }
    helpers = (clean.counted, clean.day, clean.one_line, clean.repo_name, clean.short_paths, spans)
    environment.filters |= {helper.__name__: helper for helper in helpers}
    return environment


def _printable(value: object) -> object:
    """Markup that a macro made is a subclass of str, and is clean already."""
    return clean.printable(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


def _asset(name: str) -> str:
    return files("sminerctl.render").joinpath("assets", name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
