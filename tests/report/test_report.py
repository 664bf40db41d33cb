import base64
from html.parser import HTMLParser

from sample_results import learning

from statrl_cli.figures.draw import render
from statrl_cli.report import report

MARKED_UP = '<b title="x">R&D</b>'


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def check(passed, description="return", **changes):
    numbers = {"expected": "-44.1", "measured": -44.25, "tolerance": 0.3}
    return {"description": description, "passed": passed, "basis": "published"} | numbers | changes


def experiment(spec=None, **details):
    return learning({("Sarsa",): [[1, 2]]}, spec={"figures": []} | (spec or {}), **details)


def test_the_page_holds_its_figures_numbers_spec_and_command():
    spec = {"title": "Cliff", "source": "The book", "description": "It falls.", "departures": ["More runs."]}
    details = {"checks": [check(True), check(False)], "command": "statrl sweep cliff", "quick": True}
    results = learning({("Sarsa",): [[1, 2], [3, 4]]}, spec=spec, **details)
    page = Parsed(report([results, results]))
    for expected in ("The book", "It falls.", "More runs.", "statrl sweep cliff", "1 agrees", "2.5"):
        assert any(expected in text for text in page.texts)
    assert {"\N{MINUS SIGN}44.25", "\N{MINUS SIGN}44.1", "published"} <= set(page.texts)
    assert page.texts.index("differs") < page.texts.index("agrees")
    picture = "data:image/png;base64," + base64.b64encode(render(results, ["png"])["demo.png"]).decode()
    assert [found["src"] for _, found in page.tags if "src" in found] == [picture] * 2
    links = {found["href"] for _, found in page.tags if "href" in found}
    assert links == {"#" + found["id"] for tag, found in page.tags if tag == "section"}


def test_all_text_from_users_is_escaped():
    spec = dict.fromkeys(["title", "source", "description"], MARKED_UP) | {"departures": [MARKED_UP]}
    details = {"checks": [check(True, MARKED_UP)], "command": MARKED_UP, "notes": [MARKED_UP]}
    page = Parsed(report([learning({(MARKED_UP,): [[1, 2]]}, spec=spec, **details)]))
    assert "b" not in [tag for tag, _ in page.tags]
    assert dict(page.tags)["img"]["alt"].endswith(MARKED_UP)
    assert MARKED_UP in page.texts


def test_a_figure_that_cannot_be_drawn_does_not_lose_the_page():
    results = learning({("Sarsa",): [[1, 2]]}, spec={"figures": [{"kind": "weights"}]})
    assert "needs the table 'weights'" in " ".join(Parsed(report([results])).texts)


def test_it_goes_by_lecture_and_topic_and_opens_on_the_featured_figure():
    places = {
        "d": ("Two", "Fits", 3),
        "c": ("One", "TD", 2.5),
        "a": ("One", "Plans", 1),
        "b": ("One", "TD", 2),
    }
    specs = [dict(zip(("lecture", "topic", "order"), place), title=title) for title, place in places.items()]
    specs[1] |= {"featured": True, "figures": None}
    page = report([experiment({"title": "e"}), *map(experiment, specs)])
    header, _, rest = page.partition("</header>")
    expected = ["One", "Plans", "a", "TD", "b", "c", "Two", "Fits", "d", "e"]
    for part in (header, rest):
        assert [text for text in Parsed(part).texts if text in expected] == expected
    assert header.index('alt="Figure 1 of c"') < header.index("<nav>")


def test_only_agreement_counts_as_agreement():
    checks = [
        check(True),
        check(True, expected="at most 0"),
        check(True, basis="chosen"),
        check(True, miss="It is one run."),
        check(True, "another", miss="It is one run."),
        check(False, verdict="undecided", reason="it would take about 80 runs"),
    ]
    texts = Parsed(report([experiment(checks=checks)])).texts
    assert {"1 agrees", "2 hold", "2 missed", "1 undecided", " it would take about 80 runs"} <= set(texts)
    assert texts.count("It is one run.") == 1


def test_our_number_has_the_digits_that_its_tolerance_needs():
    checks = [check(True, expected="114.4337", measured=114.4337213, tolerance=5.01e-5)]
    assert {"114.433721", "114.4337"} <= set(Parsed(report([experiment(checks=checks)])).texts)


def test_notes_neither_repeat_nor_point_outside_the_page():
    notes = [
        f"Sarsa, alpha={alpha}: {count} pairs are unseen; see summary.csv."
        for alpha, count in ((1, 51), (2, 7))
    ]
    page = report([experiment(notes=[*notes, notes[0], "Something else."])])
    assert ".csv" not in page
    texts = Parsed(page).texts
    assert texts.count("Sarsa, alpha=1: 51 pairs are unseen.") == 1
    assert {"1 more like it", "Something else."} <= set(texts)
