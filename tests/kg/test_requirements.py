from importlib.metadata import version
from pathlib import Path
from tomllib import loads

from packaging.requirements import Requirement

PROJECT = loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]


def test_torch_is_one_that_loads_saved_weights_safely():
    """transformers refuses to read a `pytorch_model.bin` with an earlier one."""
    (torch,) = (r for r in map(Requirement, PROJECT["dependencies"]) if r.name == "torch")
    assert "2.5.1" not in torch.specifier
    assert version("torch") in torch.specifier
