import pytest

pytest.importorskip("torch", reason="the extra `train` is not installed")
pytest.importorskip("threadpoolctl", reason="the extra `train` is not installed")
