from click.testing import CliRunner

from goengine.cli.main import main
from goengine.files import cache_folder


def test_warmup_compiles_and_says_where_the_code_is():
    result = CliRunner().invoke(main, ["warmup"])

    assert result.exit_code == 0
    assert str(cache_folder()) in result.stdout
    assert any((cache_folder() / "kernels").iterdir())
