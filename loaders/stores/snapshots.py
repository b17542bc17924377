"""Copies of the embedded database, taken without its lock while another process may be writing.

A copy is what a kill at that moment would have left, and the writer makes sure that a kill leaves
only whole papers. The large files never change, so they are only linked to.
"""

import os
import shutil
import sys
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path

import pyoxigraph

from kg.loaders.stores.folder_lock import FolderLock, has_writer

PREFIX = ".snapshot-"
CLAIM_SECONDS = 60.0
"""A new snapshot is locked within this time. An older one without a lock was left by a kill."""
DUMPED_BYTES_PER_OPENING = 4_000_000
"""The database's caches grow to 160 MB with what is read, and only closing it empties them."""


class Snapshot:
    """In a folder inside the store's, which goes with the last reference to this."""

    def __init__(self, home: Path, version: object) -> None:
        remove_abandoned(home)
        self.version = version
        self._folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=home))
        claim = FolderLock(self._folder)
        weakref.finalize(self, _remove, self._folder, claim)
        claim.take(exclusive=True, patience=CLAIM_SECONDS)
        copy_database(home / "db", self._folder / "db")
        # Each opening replays the log, so a long one must be paid for by more reading.
        self._allowance = DUMPED_BYTES_PER_OPENING + 10 * log_bytes(self._folder / "db")
        self._dumped = 0
        self.database = self._opened()

    def note_dumped(self, size: int) -> None:
        self._dumped += size
        if self._dumped > self._allowance:
            self._dumped, self.database = 0, self._opened()

    def _opened(self) -> pyoxigraph.Store:
        return pyoxigraph.Store.read_only(str(self._folder / "db"))


def copy_database(source: Path, target: Path) -> None:
    """No file that the manifest needs is deleted or reused before the manifest has changed."""
    while True:
        target.mkdir()
        manifests = _manifests(source)
        for name in [file.name for file in source.iterdir()]:
            with suppress(FileNotFoundError):
                if name.endswith(".sst"):
                    _refer(source / name, target / name)
                elif name == "CURRENT" or name.startswith("MANIFEST-") or name.endswith(".log"):
                    shutil.copyfile(source / name, target / name)
        if _manifests(source) == manifests:
            return
        shutil.rmtree(target)


def log_bytes(database: Path) -> int:
    return sum(size for name, size in _sizes(database).items() if name.endswith(".log"))


def remove_abandoned(home: Path) -> None:
    # Windows has no locks to tell them by.
    for folder in home.glob(f"{PREFIX}*") if sys.platform != "win32" else ():
        with suppress(OSError):
            is_old = folder.stat().st_mtime < time.time() - CLAIM_SECONDS
            if is_old and not ((folder / "lock").exists() and has_writer(folder)):
                shutil.rmtree(folder)


def _manifests(database: Path) -> dict[str, int]:
    """They are only ever appended to, or replaced under a new name."""
    return {name: size for name, size in _sizes(database).items() if name.startswith("MANIFEST-")}


def _sizes(database: Path) -> dict[str, int]:
    sizes = {}
    for name in [file.name for file in database.iterdir() if file.suffix != ".sst"]:
        with suppress(FileNotFoundError):
            sizes[name] = (database / name).stat().st_size
    return sizes


def _refer(source: Path, target: Path) -> None:
    """Only a hard link outlives the original, but not every file system or owner allows one."""
    for link in (os.link, os.symlink):
        try:
            return link(source, target)
        except FileNotFoundError:
            raise
        except OSError:
            continue
    shutil.copyfile(source, target)
    return None


def _remove(folder: Path, claim: FolderLock) -> None:
    claim.close()
    shutil.rmtree(folder, ignore_errors=True)
