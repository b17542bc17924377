"""A model that loads at once, and papers for it. A paper's title can make it misbehave.

python -m tests.kg.batch.stand_in ARGUMENT...    is `kg` with this model
"""

import ctypes
import os
import re
import sys
import time
from pathlib import Path

from kg.batch import runs
from kg.batch.work import Work
from kg.extract.models import folder as files
from kg.ontology.records import CatalogEntry, Evidence, PaperRecord, Result
from kg.ontology.support.errors import KgError

ROOT = Path(__file__).parents[3]
SAMPLES = ROOT / "samples" / "papers"
BOARD = {"task": "Question Answering", "dataset": "SQuAD1.1", "metric": "F1"}


class StandInWork(Work):
    def load_model(self):
        note("load")
        if self.settings.device == "missing":
            raise KgError("there is no such device")
        if self.settings.device == "slow":
            time.sleep(1.5)
        return StandInModel(self.settings.run())


class StandInModel:
    def __init__(self, run):
        self._run = run

    def extract(self, document, source):
        note(f"extract {source}")
        _misbehave(document.paper.title or "")
        results = tuple(
            Result(
                **BOARD,
                printed=cell.text,
                value=cell.value,
                model=" ".join(cell.row),
                role="own" if cell.bold else "baseline",
                confidence=0.9,
                evidence=Evidence(page=cell.page, table=table.label, row=cell.row, box=cell.box),
                reasons=("It is a number.",),
            )
            for table in document.tables
            for cell in table.cells
            if cell.value is not None and not cell.is_header
        )
        return PaperRecord(
            source=source,
            warnings=document.warnings,
            paper=document.paper,
            results=results,
            catalog=(CatalogEntry(**BOARD, direction="higher"),) * bool(results),
            run=self._run,
        )


def _misbehave(title):
    print("Libraries print things.")
    if "crashes" in title:
        ctypes.string_at(0)
    if "hangs" in title:
        re.fullmatch("(a+)+b", "a" * 99)
    if "raises" in title:
        raise IndexError("no such row")
    if "dawdles" in title:
        time.sleep(0.3)
    hoard = []
    while "hoards" in title and len(hoard) < 100:
        hoard.append(b"x" * 10_000_000)
        time.sleep(0.01)


def note(event):
    if log := os.environ.get("STAND_IN_LOG"):
        with Path(log).open("a", encoding="utf-8") as file:
            file.write(f"{os.getpid()} {event}\n")


def model_folder(folder, version="1"):
    folder.mkdir(parents=True, exist_ok=True)
    for name in (*files._OF_LISTING, *files._OF_INTERPRETING):
        (folder / name).write_text(version)
    manifest = files.Manifest(
        encoder="none",
        encoder_layers=1,
        encoder_digest="",
        leaderboard_threshold=0.5,
        result_threshold=0.5,
        training_papers=0,
        reading_weights={},
    )
    files.write_manifest(folder, manifest)
    return folder


def latex(title, score="81.5", rows=1):
    others = "".join(f"Rival {'I' * row} & {60 + row}.0 \\\\\n" for row in range(1, rows + 1))
    return (
        f"\\documentclass{{article}}\n\\title{{{title}}}\\author{{Ann Author}}\n"
        "\\begin{document}\\maketitle\n\\section{Results}\nThese are made up.\n"
        "\\begin{table}\\caption{Made-up results.}\\begin{tabular}{lr}\nModel & F1 \\\\ \\hline\n"
        f"{others}Reader & \\textbf{{{score}}} \\\\\n\\end{{tabular}}\\end{{table}}\n"
        "\\end{document}\n"
    )


def paper(path, title=None, **details):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(latex(title or f"A study of {path.stem}", **details), "utf-8")
    return path


def command(*arguments):
    return [sys.executable, "-m", "tests.kg.batch.stand_in", *map(str, arguments)]


if __name__ == "__main__":
    from kg.cli.main import main
    from tests.kg.batch import stand_in

    runs.Work = stand_in.StandInWork
    main()
