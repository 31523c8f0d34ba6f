import doctest
import re
from dataclasses import fields

import pytest

from goengine.board.rules import RULE_SETS
from goengine.features.scalars import SCALARS
from goengine.protocols.gtp.server import COMMANDS
from goengine.search.settings import Settings
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "sgf_samples" / "README.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_samples_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    for path in re.findall(r"(?:sgf_samples|benchmarks)/[\w-]+\.\w+", text):
        assert (ROOT / path).exists(), path


def test_the_python_example_runs():
    result = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)

    assert result.attempted > result.failed == 0


@pytest.mark.parametrize(
    ("page", "names"),
    [("search.md", [each.name for each in fields(Settings)]), ("rules.md", RULE_SETS), ("features.md", SCALARS[6:])],
)
def test_every_name_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")

    assert [name for name in names if f"`{name}`" not in text] == []


def test_every_gtp_command_is_documented():
    text = (ROOT / "docs" / "gtp.md").read_text(encoding="utf-8")

    assert len(COMMANDS) > 50
    assert [name for name in COMMANDS if not re.search(f"`{name}[` ]", text)] == []
