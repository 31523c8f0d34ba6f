import pytest

from goengine.cli.config import read_config
from goengine.errors import GoError

TEXT = "version = 1\n# Mine\nno-resign = true\n\n[set]\npuct = 1.5\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\r\r\n").encode("utf-8-sig"),
        TEXT.upper().replace("TRUE", "true").replace("-", "_").encode("utf-16"),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, content):
    (tmp_path / "file").write_bytes(content)

    assert read_config(tmp_path / "file", ["no-resign", "set"]) == {"no-resign": True, "set": {"puct": 1.5}}


def test_a_key_cannot_be_given_in_two_cases(tmp_path):
    (tmp_path / "file").write_text(TEXT + "PUCT = 2")

    with pytest.raises(GoError, match="puct is given twice"):
        read_config(tmp_path / "file", ["no-resign", "set"])


def test_a_space_that_only_looks_like_one_is_named(tmp_path):
    (tmp_path / "file").write_bytes("threads =\xa04".encode())

    with pytest.raises(GoError, match="no-break space"):
        read_config(tmp_path / "file", ["threads"])
