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


def check(passed, description="return"):
    numbers = {"expected": -44.1, "measured": -44.25, "tolerance": 0.3}
    return {"description": description, "passed": passed, "basis": "published"} | numbers


def test_the_page_holds_its_figures_numbers_spec_and_command():
    spec = {"title": "Cliff", "source": "The book", "description": "It falls.", "departures": ["More runs."]}
    details = {"checks": [check(True), check(False)], "command": "statrl sweep cliff", "quick": True}
    results = learning({("Sarsa",): [[1, 2], [3, 4]]}, spec=spec, **details)
    page = Parsed(report([results, results]))
    for expected in ("The book", "It falls.", "More runs.", "statrl sweep cliff", "1 of 2 agree", "2.5"):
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
