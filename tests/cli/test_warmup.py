from click.testing import CliRunner

from goengine.cli.main import main
from goengine.engine import warmup
from goengine.files import cache_folder
from goengine.jit.cache import KernelCache
from goengine.jit.kernel import kernel


def test_warmup_compiles_and_says_where_the_code_is():
    result = CliRunner().invoke(main, ["warmup"])

    assert result.exit_code == 0
    assert str(cache_folder()) in result.stdout
    assert any((cache_folder() / "kernels").iterdir())


def test_a_cache_that_cannot_be_written_is_a_warning_and_fails_the_warmup(monkeypatch, tmp_path, caplog):
    def one():
        return 1

    one.__module__ = "goengine.files"  # Only the package's own kernels are cached.
    monkeypatch.setattr(warmup, "compile_everything", lambda: kernel(one)() + kernel(one)())
    monkeypatch.setattr(KernelCache, "write_failure", None)
    (tmp_path / "file").touch()

    result = CliRunner().invoke(main, ["warmup"], env={"GOENGINE_CACHE_DIR": str(tmp_path / "file")})

    assert (result.exit_code, result.stdout) == (1, "")
    assert f"cannot be kept in {tmp_path / 'file'}" in result.stderr
    assert ["GOENGINE_CACHE_DIR" in message for message in caplog.messages] == [True]
