"""Fuzzes one reader with atheris, and goes on after a find. Exit status 1 if there was one."""

import argparse
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["kg"]):
    from fuzz.targets import TARGETS, seeds, understand
    from kg.ontology.support.errors import KgError

SLOW_SECONDS = 5
MAX_BYTES = 200_000

_TOKEN = re.compile(rb"\\?[A-Za-z]+|-?[\d.]+|\s+|.", re.DOTALL)
_ODD = [
    *(b"0", b"-1", b"99999999", b"1e999", b"9" * 400, b"9" * 5000, b"0.0000001", b"nan", b"null"),
    *(character.encode() for character in "²٣−İß①\u202e\u0301\ufeff"),
]


class TooSlow(BaseException):
    """No Exception, so that a reader's guards let it through."""


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Mostly by whole tokens, since changed bytes seldom get past the syntax."""
    choices = random.Random(seed)
    tokens = _TOKEN.findall(data)
    if not tokens or choices.random() < 0.25:
        return atheris.Mutate(data, max_size)
    for _ in range(choices.randint(1, 4)):
        at, other = choices.randrange(len(tokens)), choices.randrange(len(tokens))
        piece = b"".join(tokens[other : other + choices.choice((1, 1, 3, 12))])
        repeated = tokens[at] + piece * choices.choice((1, 1, 1, 2, 40, 3000))
        tokens[at] = choices.choice((b"", piece, repeated, choices.choice(_ODD)))
    return b"".join(tokens)[:max_size]


def attempt(target: str, data: bytes) -> BaseException | None:
    signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
    try:
        with tempfile.TemporaryDirectory() as folder:
            if document := TARGETS[target](data, Path(folder)):
                understand(document)
    except KgError:
        pass
    except (Exception, TooSlow) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def name_of(error: BaseException) -> str:
    """Finds of one name are taken for the same fault."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [f for f in frames if not f.filename.startswith((sys.prefix, sys.base_prefix, "<"))]
    last = [frame for frame in ours if frame.name != _too_slow.__name__][-1]
    return f"{type(error).__name__}-{Path(last.filename).stem}-{last.name.strip('<>')}"


def _too_slow(*details: object) -> None:
    raise TooSlow(f"over {SLOW_SECONDS} s of CPU")


def fuzz(target: str, folder: Path, seconds: float) -> None:
    corpus, finds = folder / target / "corpus", folder / target / "finds"
    corpus.mkdir(parents=True, exist_ok=True)
    finds.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    found: set[str] = set()
    tried, end = 0, time.process_time() + seconds

    def test(data: bytes) -> None:
        nonlocal tried
        tried += 1
        if (error := attempt(target, data)) and name_of(error) not in found:
            found.add(name_of(error))
            (finds / name_of(error)).write_bytes(data)
            print(f"{finds / name_of(error)}: {str(error)[:200]}", flush=True)
        if time.process_time() > end:
            print(f"{target}: {tried:,} inputs, {len(found)} finds", flush=True)
            os._exit(bool(found))  # libFuzzer has no other way to set the exit status.

    flags = [f"-max_len={MAX_BYTES}", f"-artifact_prefix={finds}/", "-timeout=120", "-verbosity=0"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], test, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time")
    parser.add_argument("--folder", type=Path, default=Path("build/fuzz"), help="for inputs, finds")
    parser.add_argument("--replay", type=Path, metavar="FIND", help="show one find's traceback")
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, _too_slow)
    if not options.replay:
        fuzz(options.target, options.folder, options.seconds)
    elif error := attempt(options.target, options.replay.read_bytes()):
        raise error


if __name__ == "__main__":
    main()
