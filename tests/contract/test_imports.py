"""Who may import what, each with its reason."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Each may import only those before it.
LAYERS = """model paths protocol config skips shell language ingest instructions agents judge detect cluster guards
            remedy audit distill report notify evaluate store adopt pipeline runtime rpc main""".split()  # noqa: SIM905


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


def layer_of(name):
    """Fails for a package that has no place in LAYERS."""
    return LAYERS.index(name.split(".")[1]) if name.startswith("sminerd.") and ".__" not in name[:10] else None


def is_upwards(module, name):
    return None not in (layer_of(module), layer_of(name)) and layer_of(name) > layer_of(module)


def agent_of(name):
    return next((agent for agent in AGENT_PACKAGES if within(name, f"sminerd.agents.{agent}")), None)


SHARED_WITH_CLIENT = ("model", "protocol", "paths", "config", "__version__")
AGENT_PACKAGES = [path.parent.name for path in ROOT.glob("sminerd/agents/*/__init__.py")]
FORBIDDEN = {
    "the client knows the daemon only by its protocol": lambda module, name: (
        within(module, "sminerctl")
        and within(name, "sminerd")
        and not within(name, *(f"sminerd.{shared}" for shared in SHARED_WITH_CLIENT))
    ),
    "the daemon never needs the client": lambda module, name: within(module, "sminerd") and within(name, "sminerctl"),
    "imports run one way": is_upwards,
    "stages hold no SQL": lambda module, name: (
        within(name, "sqlite3")
        and within(module, "sminerd")
        and layer_of(module) < LAYERS.index("store")
        and module != "sminerd.agents.opencode.database"  # it reads OpenCode's own database
    ),
    "an agent is known only through the registry": lambda module, name: (
        agent_of(name) not in (None, agent_of(module)) and module != "sminerd.agents.registry"
    ),
    "rpc only translates, so it never touches the store": lambda module, name: (
        within(module, "sminerd.rpc") and within(name, "sminerd.store", "sqlite3")
    ),
    "one module can send text to a language model": lambda module, name: (
        within(name, "anthropic") and module != "sminerd.distill.api"
    ),
}


@pytest.mark.parametrize("reason", FORBIDDEN)
def test_forbidden_imports(reason):
    assert [(module, name) for module, name in imports() if FORBIDDEN[reason](module, name)] == []


@pytest.mark.parametrize(
    "program",
    [
        "import sminerd.main, sminerd.runtime.schedule, sminerd.ingest.watch, sminerd.runtime.notifier_thread",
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


def test_only_an_agent_knows_its_tools_names():
    """The guard script can import nothing, a migration must never change, and the judge's examples are labels."""
    standalone = ("agents", "guards/script", "store/schema", "judge/training")
    folders = [ROOT / "sminerd" / folder for folder in standalone]
    sources = (path for path in ROOT.glob("sminerd/**/*.py") if not any(map(path.is_relative_to, folders)))
    names = re.compile(r"""["'](?:Bash|PowerShell|MultiEdit|NotebookEdit|TodoWrite|ExitPlanMode|AskUserQuestion)["']""")
    assert [path.name for path in sources if names.search(path.read_text())] == []
