import pytest
from msgspec.structs import replace

from sminerctl.render import html
from sminerd.model.signals import SignalKind
from sminerd.model.views import Friction, Guardrail
from tests.render import samples
from tests.render.browser import PROGRAM, Browser

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="needs Chromium")

ELEMENTS = (
    "[...document.querySelectorAll('*')].filter(e => e.localName != 'code')"
    ".map(e => [e.localName, ...e.getAttributeNames()].join(' '))"
)
# The lowest contrast, as WCAG defines it, of any text with the colour behind it.
CONTRAST = """(() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((v) => v / 255)
    .map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour;
  };
  return Math.min(...[...document.body.querySelectorAll("*")]
    .filter((e) => e.checkVisibility() && [...e.childNodes].some((node) => node.data?.trim()))
    .map((e) => light(getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"]) / light(behind(e)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
})()"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.close()


@pytest.fixture
def show(browser, tmp_path):
    def opened(report, **screen):
        file = tmp_path / "report.html"
        file.write_text(report if isinstance(report, str) else html.draw(report))
        browser.open(file, **screen)
        return browser

    return opened


def test_hostile_text_stays_text(show):
    harmless = show(samples.report_full_of("plain words")).ask(ELEMENTS)
    page = show(samples.report_full_of(samples.HOSTILE))
    assert page.ask(ELEMENTS) == harmless
    assert page.ask("window.taken") is None
    assert page.texts("blockquote")[0].startswith(" ".join(samples.MARKUP.split()))
    assert set(page.ask("document.documentElement.outerHTML")).isdisjoint("\x1b\x07\x9b\u202e")


def test_the_page_loads_nothing_and_breaks_none_of_its_own_rules(show):
    page = show(samples.report_full_of(samples.HOSTILE))
    assert [one["request"]["url"] for one in page.seen("Network.requestWillBeSent")] == [page.ask("location.href")]
    assert page.seen("Log.entryAdded") == page.seen("Runtime.exceptionThrown") == []


def test_the_policy_would_stop_markup_that_got_through(show, tmp_path):
    (tmp_path / "other.js").write_text("window.taken = 1")
    smuggled = '<script>window.taken = 1</script><script src="other.js"></script><style>h1 { display: none }</style>'
    page = show(html.draw(samples.report()).replace("<main>", f"<main>{smuggled}"))
    assert page.ask("window.taken") is None
    assert page.texts("h1")


def test_the_filter_narrows_every_section(show):
    made = samples.report(
        samples.finding("Use tabs", repo="/code/shop"),
        samples.finding("Use pnpm", name="1c2d3e4f", repos=("/a", "/b", "/c", "/code/blog")),
        guardrails=(Guardrail("PreToolUse:Bash only-pnpm.sh", 2, 2, 0, "2025-01-01"),),
        friction=(Friction("/code/shop", SignalKind.CORRECTION, 3), Friction("/code/blog", SignalKind.REWIND, 1)),
    )
    page = show(made)

    def types(words):
        page.ask("document.getElementById('filter').select()")
        page.call("Input.insertText", text=words)
        return page.texts("h3"), page.texts("h2"), page.texts("#matches")

    page.call("Input.dispatchKeyEvent", type="keyDown", key="/")
    assert page.ask("document.activeElement.id") == "filter"
    assert types("PNPM") == (["Use pnpm"], ["Findings", "Guardrail activity"], ["2 matches for “pnpm”."])
    assert types("blog correction")[:2] == (["Use pnpm"], ["Findings"])
    assert types("<i>") == ([], [], ["No matches for “<i>”."])
    assert types(" ")[0] == ["Use tabs", "Use pnpm"]


def test_the_adoption_is_marked_between_its_weeks(show):
    page = show(samples.report(accepted=(samples.adopted(),)))
    lefts = "[...document.querySelectorAll('{}')].map(e => e.getBoundingClientRect().left)"
    (mark,), bars = page.ask(lefts.format(".adopted line")), page.ask(lefts.format("rect.work"))
    assert mark == pytest.approx(bars[2], abs=2)
    assert page.texts(".chart .count") == ["2", "3"]
    assert page.texts(".adopted text") == ["adopted 2025-01-20"]


@pytest.mark.parametrize("width", [320, 760, 1400])
def test_nothing_sticks_out_or_is_cut_off(show, width):
    page = show(samples.report_full_of(samples.HOSTILE), width=width)
    boxes = "[...document.querySelectorAll('html, .card, .panel, .diff')]"
    assert page.ask(f"{boxes}.filter(e => e.scrollWidth > e.clientWidth).map(e => e.className)") == []


def test_light_and_dark_are_both_readable(show):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = show(samples.report_full_of("plain words"), scheme=scheme)
        backgrounds.add(page.ask("getComputedStyle(document.body).backgroundColor"))
        assert page.ask(CONTRAST) >= 4.5
    assert len(backgrounds) == 2


def test_an_empty_report_says_why(show):
    empty = samples.report(nearly=(samples.finding(count=2),))
    page = show(replace(empty, coverage=replace(empty.coverage, older_sessions=4)))
    (text,) = page.texts("#findings")
    assert "4 sessions older than the window" in text
    assert "--min-count 2" in text
    assert "Use tabs" in text


def test_a_stumbles_bar_has_room_beside_its_title(show):
    page = show(samples.report(samples.finding(kind=SignalKind.STUMBLE)))
    assert page.ask("document.querySelector('#stumbles svg').getBoundingClientRect().width") > 200
