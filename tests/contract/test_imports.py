"""Who may import what, each with its reason."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STAGES = ("ingest", "detect", "judge", "classify", "cluster", "remedy", "report")


def within(name, *packages):
    return any(name == package or name.startswith(f"{package}.") for package in packages)


def imports():
    for path in (*ROOT.glob("sminerd/**/*.py"), *ROOT.glob("sminerctl/**/*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((module, f"{node.module}.{alias.name}") for alias in node.names)


def stage_of(name):
    return next((stage for stage in STAGES if within(name, f"sminerd.{stage}")), None)


SHARED_WITH_CLIENT = ("model", "protocol", "paths", "config", "__version__")
# A guard's block must be told from another hook's, and what gets round either is found the same way.
BETWEEN_STAGES = ("sminerd.remedy.guards.marker", "sminerd.detect.workaround")
FORBIDDEN = {
    "the client knows the daemon only by its protocol": lambda module, name: (
        within(module, "sminerctl")
        and within(name, "sminerd")
        and not within(name, *(f"sminerd.{shared}" for shared in SHARED_WITH_CLIENT))
    ),
    "the daemon never needs the client": lambda module, name: within(module, "sminerd") and within(name, "sminerctl"),
    "records depend on no code": lambda module, name: (
        within(module, "sminerd.model") and within(name, "sminerd") and not within(name, "sminerd.model")
    ),
    "stages are joined by workers, not to each other": lambda module, name: (
        stage_of(module)
        and stage_of(name) not in (None, stage_of(module))
        and not within(name, *BETWEEN_STAGES)
        and not within(module, "sminerd.judge.train", "sminerd.judge.training")  # a program of its own
    ),
    "stages hold no SQL and start no work": lambda module, name: (
        stage_of(module) and within(name, "sqlite3", "sminerd.store", "sminerd.workers", "sminerd.rpc")
    ),
    "one module can send text to a language model": lambda module, name: (
        within(name, "anthropic") and module != "sminerd.classify.api"
    ),
}


@pytest.mark.parametrize("reason", FORBIDDEN)
def test_forbidden_imports(reason):
    assert [(module, name) for module, name in imports() if FORBIDDEN[reason](module, name)] == []


@pytest.mark.parametrize(
    "program",
    [
        "import sminerd.main, sminerd.workers.schedule, sminerd.ingest.watch, sminerd.workers.notifier",
        "from tests.support.reference import walk; list(walk())",
    ],
    ids=["the idle daemon", "the client"],
)
def test_heavy_libraries_are_loaded_only_where_they_work(program):
    done = subprocess.run(
        [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert {"numpy", "anthropic", "rich", "jinja2"} & set(done.stdout.split()) == set()
