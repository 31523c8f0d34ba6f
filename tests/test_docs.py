import doctest
import re
from dataclasses import fields, replace

import pytest

from goengine.board.rules import RULE_SETS
from goengine.features.scalars import SCALARS
from goengine.network.design import Design, new_network
from goengine.network.forward import on_kernels
from goengine.network.program import build_program
from goengine.protocols.gtp.server import COMMANDS
from goengine.search.settings import Settings
from tests.network.models import random_inputs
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


def test_the_python_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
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


def test_the_example_of_an_operation_runs():
    (source,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "networks.md").read_text("utf-8"), re.DOTALL)
    exec(source, scope := {"__name__": "builtins"})
    plain = new_network(Design(1, 16))
    network = replace(plain, layers=(*plain.layers, scope["Scaling"]("doubled", "trunk", 2.0)))
    planes, scalars = random_inputs(network, 5, 5)
    names = ["trunk", "doubled"]

    tensors = on_kernels(network, build_program(network, 5, 5, keep=names), names)(planes[None], scalars[None])

    assert tensors["trunk"].any() and (tensors["doubled"] == 2 * tensors["trunk"]).all()
