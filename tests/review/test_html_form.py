"""The page, driven in headless Chromium by a script that is appended to it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from goengine.review.html_form import to_html
from tests.review.support import GAME, review_of

NAME = "</script><img src=x onerror=alert(1)>{{1}}"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,800"
)
DRIVER = """<script>
const seen = {}, text = (id) => document.getElementById(id).textContent;
const count = (selector) => document.querySelectorAll(selector).length;
const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", {key}));
const look = (name) => seen[name] = [text("move"), count("#board .B, #board .W"), count(".owned"), count(".line")];
look("opened");
seen.text = [text("title"), text("comment"), count("img")];
for (const key of ["ArrowDown", "ArrowUp", "l", "ArrowRight", "o", "Home", "End"]) { press(key); look(key); }
const graph = document.getElementById("graph"), box = graph.getBoundingClientRect();
graph.dispatchEvent(new MouseEvent("click", {clientX: box.left + 0.29 * box.width, clientY: box.top + 20}));
look("graph");
document.querySelector("#mistakes tr:last-child").click();
look("row");
const list = document.getElementById("games");
list.value = 1;
list.dispatchEvent(new Event("change"));
look("second game");
document.body.textContent = "RESULT" + JSON.stringify(seen) + "RESULT";
</script>"""


@pytest.fixture(scope="module")
def page():
    hostile = GAME.replace("Ann", NAME).replace("B[aa]", f"B[aa]C[{NAME}]")
    return to_html([review_of(hostile), review_of("(;SZ[7:5]AB[aa]PL[W])")]).decode()


def test_the_page_refers_to_nothing_outside_and_escapes_names(page):
    assert not re.search(r"https?:|<link|<img|url\(", page)


def test_the_page_follows_keys_and_clicks(page, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    path = tmp_path / "review.html"
    path.write_text(page + DRIVER, encoding="utf-8")
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}", "--host-resolver-rules=MAP * ~NOTFOUND"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")

    done = subprocess.run([chromium, *flags, "--dump-dom", path.as_uri()], capture_output=True, text=True, timeout=120)

    assert json.loads(html.unescape(done.stdout.split("RESULT")[1])) == {
        "opened": ["Black 3 (A9)", 3, 3, 0],
        "text": [f"{NAME} (Black) against Bob (White)", NAME, 0],
        "ArrowDown": ["White 6 (J9)", 6, 3, 0],
        "ArrowUp": ["Black 3 (A9)", 3, 3, 0],
        "l": ["Black 3 (A9)", 4, 0, 2],
        "ArrowRight": ["White 4 (G3)", 4, 3, 0],
        "o": ["White 4 (G3)", 4, 0, 0],
        "Home": ["Black to play", 0, 0, 0],
        "End": ["White 8 (E3)", 8, 0, 0],
        "graph": ["White 2 (C7)", 2, 0, 0],
        "row": ["White 6 (J9)", 6, 0, 0],
        "second game": ["White to play", 1, 0, 0],
    }
