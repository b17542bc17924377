"""Training as named steps, each kept on disk, so that a broken run resumes where it stopped."""

import pickle
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, TypeVar

from kg.ontology.support.errors import KgError

_Item = TypeVar("_Item")
_SCRATCH = ".training"


class Tracker(Protocol):
    """Yields the items, and may show progress meanwhile."""

    def __call__(self, items: Sequence[_Item], description: str) -> Iterable[_Item]: ...


def untracked(items: Sequence[_Item], description: str) -> Iterable[_Item]:
    return items


class Steps:
    """The folder is one run's private scratch space, never part of a model. Hence pickle."""

    def __init__(self, folder: Path, track: Tracker = untracked) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self.track = track

    def once(self, name: str, compute: Callable[[], _Item]) -> _Item:
        result: _Item | None = self.restore(name)
        if result is None:
            (result,) = (compute() for _ in self.track([name], f"Fitting {name}"))
            self.keep(name, result)
        return result

    def restore(self, name: str) -> Any:
        path = self.folder / f"{name}.step"
        if not path.exists():
            return None
        with path.open("rb") as file:
            return pickle.load(file)

    def keep(self, name: str, result: object) -> None:
        unfinished = self.folder / f"{name}.unfinished"
        with unfinished.open("wb") as file:
            pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
        unfinished.replace(self.folder / f"{name}.step")


def resumable(output: Path, identity: object, track: Tracker = untracked) -> Steps:
    """The steps of a run into an empty folder, or of the unfinished run with this identity."""
    scratch = output / _SCRATCH
    if output.exists() and not scratch.is_dir() and (output.is_file() or any(output.iterdir())):
        raise KgError(f"{output}: not empty, and training overwrites nothing; name a new folder")
    # The path counts too: steps are unpickled, so those that came from elsewhere must not load.
    facts = (version("leaderboard-kg"), str(output.resolve()), identity)
    wanted = sha256(repr(facts).encode()).hexdigest()
    mark = scratch / "run"
    if any(scratch.glob("*.step")) and (not mark.exists() or mark.read_text("utf-8") != wanted):
        raise KgError(
            f"{output}: holds an unfinished run with other corpora or options. Repeat that call "
            "to resume it, or delete the folder."
        )
    steps = Steps(scratch, track)
    mark.write_text(wanted, "utf-8")
    return steps
