import time

from click.testing import CliRunner

from goengine.cli.main import main
from goengine.engine import warmup
from goengine.files import cache_folder
from goengine.jit.cache import KernelCache
from goengine.jit.kernel import kernel
from goengine.network.archive import save_network
from goengine.network.design import Design, new_network


def test_warmup_compiles_and_says_where_the_code_is():
    result = CliRunner().invoke(main, ["warmup"])

    assert result.exit_code == 0
    assert str(cache_folder()) in result.stdout
    assert "The network builtin runs in " in result.stderr
    assert any((cache_folder() / "kernels").iterdir())


def test_a_cache_that_cannot_be_written_is_a_warning_and_fails_the_warmup(monkeypatch, tmp_path, caplog):
    def one():
        return 1

    one.__module__ = "goengine.files"  # Only the package's own kernels are cached.
    monkeypatch.setattr(warmup, "compile_everything", lambda: kernel(one)() + kernel(one)())
    monkeypatch.setattr("goengine.cli.warmup.candidates", lambda *_: {})
    monkeypatch.setattr(KernelCache, "write_failure", None)
    (tmp_path / "file").touch()

    result = CliRunner().invoke(main, ["warmup"], env={"GOENGINE_CACHE_DIR": str(tmp_path / "file")})

    assert (result.exit_code, result.stdout) == (1, "")
    assert f"cannot be kept in {tmp_path / 'file'}" in result.stderr
    assert ["GOENGINE_CACHE_DIR" in message for message in caplog.messages] == [True]


def test_a_slow_start_has_another_process_compile_the_networks_kernels(monkeypatch, tmp_path):
    monkeypatch.setattr(warmup, "_WARM_SECONDS", 0)
    monkeypatch.setattr(warmup, "compile_preset", lambda preset: time.sleep(0.1))
    monkeypatch.setenv("GOENGINE_CACHE_DIR", str(tmp_path))
    save_network(new_network(Design(0, 16)), tmp_path / "small.npz")

    warmup.compile_on_two_cores("zero", str(tmp_path / "small.npz"), "auto")

    assert any((tmp_path / "kernels").glob("_stamp-*"))
