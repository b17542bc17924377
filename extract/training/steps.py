"""Training as named steps, each kept on disk, so that a broken run resumes where it stopped."""

import pickle
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

_Item = TypeVar("_Item")


class Tracker(Protocol):
    """Yields the items, and may show progress meanwhile."""

    def __call__(self, items: Sequence[_Item], description: str) -> Iterable[_Item]: ...


def untracked(items: Sequence[_Item], description: str) -> Iterable[_Item]:
    return items


class Steps:
    """The folder is one run's private scratch space, never part of a model. Hence pickle."""

    def __init__(self, folder: Path, track: Tracker = untracked) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder
        self.track = track

    def once(self, name: str, compute: Callable[[], _Item]) -> _Item:
        result: _Item | None = self.restore(name)
        if result is None:
            (result,) = (compute() for _ in self.track([name], f"Fitting {name}"))
            self.keep(name, result)
        return result

    def restore(self, name: str) -> Any:
        path = self._folder / f"{name}.step"
        if not path.exists():
            return None
        with path.open("rb") as file:
            return pickle.load(file)

    def keep(self, name: str, result: object) -> None:
        unfinished = self._folder / f"{name}.unfinished"
        with unfinished.open("wb") as file:
            pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
        unfinished.replace(self._folder / f"{name}.step")
