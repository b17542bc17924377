"""Supervised workers on a Dask cluster. Papers and models travel with the tasks: no shared disk."""

import os
import time
import uuid
import warnings
from collections.abc import Mapping
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kg.api.cache_folder import default_folder
from kg.batch.cache import Cache
from kg.batch.content import content_files
from kg.batch.limits import Limits
from kg.batch.pools import LocalPool
from kg.batch.scratch import scratch_folder
from kg.batch.work import Done, Task, Work
from kg.ontology.support.errors import KgError, UnreadablePaperError, UsageError

try:
    import distributed
except ImportError:
    raise UsageError("--scheduler needs Dask: pip install 'leaderboard-kg[dask]'") from None

CONNECT_SECONDS = 15
CENSUS_SECONDS = 2
WORKERLESS_SECONDS = 900
"""How long a run waits for a worker to join a cluster that has none."""

_MODEL_SUFFIXES = (".json", ".xz", ".npz", ".safetensors", ".txt", ".model")


class ClusterPool:
    def __init__(self, address: str, work: Work, limits: Limits) -> None:
        self._address = address
        self._plugin = _Workers(work, limits)
        dask: Any = distributed
        try:
            self._client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise KgError(f"{address}: no Dask scheduler answers there ({error})") from None
        try:
            self._client.register_plugin(self._plugin)
        except Exception as error:  # Dask passes on whatever the scheduler or a worker raised.
            self._client.close()
            raise KgError(
                f"{address}: the scheduler and each worker need this release of leaderboard-kg "
                f"({type(error).__name__}: {error})"
            ) from None
        self._unfinished: set[Any] = set()
        self._threads, self._counted_at, self._staffed_at = 0, -float("inf"), time.monotonic()

    @property
    def size(self) -> int:
        now = time.monotonic()
        if now > self._counted_at + CENSUS_SECONDS:
            try:
                self._threads, self._counted_at = sum(self._client.nthreads().values()), now
            except Exception:  # What Dask raises depends on how far its client has shut down.
                raise self._lost() from None
            if self._threads or not self._unfinished:
                self._staffed_at = now
            elif now > self._staffed_at + WORKERLESS_SECONDS:
                raise KgError(f"{self._address}: it has had no worker for {WORKERLESS_SECONDS} s")
        return max(1, self._threads)

    def submit(self, task: Task) -> Future[Done]:
        result: Future[Done] = Future()
        try:
            files = content_files(task.path)
        except (OSError, UnreadablePaperError) as error:
            result.set_result(Done.failed(task, f"it cannot be read ({error})"))
            return result
        try:
            with warnings.catch_warnings(action="ignore"):  # Dask would warn of each large PDF.
                # As one callable, since Dask takes strings among arguments for keys of tasks.
                call = _Call(self._plugin.name, task, files)
                remote = self._client.submit(call, key=f"paper-{uuid.uuid4().hex}")
        except Exception:
            raise self._lost() from None
        self._unfinished.add(remote)
        remote.add_done_callback(lambda done: self._deliver(done, task, result))
        return result

    def close(self) -> None:
        with suppress(Exception):
            self._client.cancel(list(self._unfinished))
            self._client.unregister_worker_plugin(self._plugin.name)
        self._client.close()

    def _deliver(self, remote: Any, task: Task, result: Future[Done]) -> None:
        try:
            result.set_result(remote.result())
        except distributed.KilledWorker:
            cause = "each Dask worker that took it died"
            result.set_result(Done.failed(task, cause))
        except KgError as error:
            result.set_exception(error)
        except (OSError, CancelledError):
            result.set_exception(self._lost())
        except Exception as error:
            result.set_exception(KgError(f"{self._address}: a worker failed: {error!r}"))
        finally:
            self._unfinished.discard(remote)

    def _lost(self) -> KgError:
        return KgError(f"{self._address}: the scheduler is gone; run this again to resume")


class _Workers(distributed.WorkerPlugin):
    """Gives each Dask worker, also one that joins later, a supervised process for each thread."""

    def __init__(self, work: Work, limits: Limits) -> None:
        self.name = f"leaderboard-kg-{uuid.uuid4().hex}"
        self._work, self._limits, self._run = work, limits, work.settings.run()
        self._refusal: str | None = None
        self._is_closing = False
        settings = work.settings
        self._files = _files_in(settings.model, "model") | _files_in(settings.encoder, "encoder")
        if settings.catalog:
            self._files["catalog"] = settings.catalog.read_bytes()

    def setup(self, worker: Any) -> None:
        self._resources = ExitStack()
        self._folder = folder = self._resources.enter_context(scratch_folder())
        _write(self._files, folder)
        given = self._work.settings
        has_encoder = (folder / "encoder").exists()
        own_encoder = os.environ.get("KG_ENCODER") or given.encoder
        settings = replace(
            given,
            model=given.model and folder / "model",
            catalog=given.catalog and folder / "catalog",
            encoder=str(folder / "encoder") if has_encoder else own_encoder,
        )
        if (run := settings.run()) != self._run:
            self._refusal = f"worker {worker.address} has {run}, but this machine has {self._run}"
        cache = Cache()
        if self._work.cache.documents:
            cache = Cache.open(default_folder(), run, self._work.grobid_url, settings.ocr)
        work = replace(self._work, settings=settings, cache=cache)
        self._pool = LocalPool(work, self._limits, worker.state.nthreads)
        self._resources.callback(self._pool.close)

    def teardown(self, worker: Any) -> None:
        self._is_closing = True
        self._resources.close()

    def extract(self, task: Task, files: Mapping[str, bytes]) -> Done:
        if self._refusal:
            raise KgError(self._refusal)
        try:
            with TemporaryDirectory(dir=self._folder) as folder:
                _write(files, Path(folder))
                path = Path(folder, next(iter(files)))
                return self._pool.submit(replace(task, path=path)).result()
        except (KgError, RuntimeError, CancelledError, OSError) as error:
            if self._is_closing:
                raise distributed.Reschedule from None
            raise KgError(f"worker {distributed.get_worker().address}: {error}") from None


class _Call:
    def __init__(self, plugin: str, task: Task, files: Mapping[str, bytes]) -> None:
        self._plugin, self._task, self._files = plugin, task, files

    def __call__(self) -> Done:
        plugin = distributed.get_worker().plugins.get(self._plugin)
        if not isinstance(plugin, _Workers):
            raise distributed.Reschedule  # The worker has only just joined.
        return plugin.extract(self._task, self._files)


def _files_in(folder: Path | str | None, name: str) -> dict[str, bytes]:
    if folder is None or not Path(folder).is_dir():
        return {}
    wanted = [file for file in Path(folder).iterdir() if file.suffix in _MODEL_SUFFIXES]
    return {f"{name}/{file.name}": file.read_bytes() for file in wanted if file.is_file()}


def _write(files: Mapping[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
