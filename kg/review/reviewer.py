"""Turns a person's decisions into corrections, and writes each with the papers that it changes."""

import getpass
import re
import secrets
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from kg.api.graph import KnowledgeGraph
from kg.api.paper_files import PaperFiles
from kg.api.scores import (
    ConflictError,
    NotFoundError,
    Score,
    StoredPaper,
    find_score,
    read_paper,
)
from kg.ontology.corrections import (
    Action,
    Change,
    Correction,
    Linking,
    Merge,
    Orientation,
    Renaming,
    Retasking,
    successor_entries,
)
from kg.ontology.rdf.parts import entry_for
from kg.ontology.rdf.terms import is_iri
from kg.ontology.records import (
    CatalogEntry,
    Direction,
    LeaderboardName,
    Link,
    LinkKind,
    Paper,
    Result,
    fold,
)
from kg.ontology.records.identity import match_keys
from kg.ontology.registry.catalog import MAX_NAME_LENGTH
from kg.ontology.registry.models import read_model
from kg.ontology.registry.placement import UNSPECIFIED
from kg.ontology.support.errors import UsageError
from kg.queries.boards import Board, boards_where
from kg.queries.index.papers import last_correction_number
from kg.queries.models import papers_naming
from kg.queries.names import UnknownNameError, resolve, stored_names
from kg.review.affected_papers import reach
from kg.review.edits import (
    Fields,
    check_fields,
    details,
    differences,
    edited,
    edited_name,
    one_line,
)
from kg.review.known_boards import KnownBoards, label
from kg.review.sheets import read_sheet
from kg.review.table_edits import TableRequest, table_edit
from kg.review.verdicts import addition, verdicts

MAX_REVIEWER_LENGTH = 100
_CHANGED = "{} has changed since it was shown; look at it again"


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "anonymous"


class Reviewer:
    """In the embedded store, a correction and the papers that it changes are one transaction."""

    def __init__(
        self,
        graph: KnowledgeGraph,
        name: str | None = None,
        boards: KnownBoards | None = None,
        note: str | None = None,
    ) -> None:
        self._graph, self._boards = graph, boards or KnownBoards(graph)
        self._name = one_line("reviewer's name", name or "", MAX_REVIEWER_LENGTH) or login_name()
        self._note = one_line("note", note or "") or None

    def accept(self, score: str, version: str | None = None) -> Correction:
        with self._graph.store.hold(write=True):
            paper, found = self._score(score, version)
            summary = f"accepted {describe_result(found.result)}"
            change = verdicts(paper, [(found, replace(found.judged, reviewed=True))])
            return self._write("accept", summary, change, paper.iri)

    def reject(self, score: str, version: str | None = None) -> Correction:
        with self._graph.store.hold(write=True):
            paper, found = self._score(score, version)
            summary = f"rejected {describe_result(found.result)}"
            return self._write("reject", summary, verdicts(paper, [(found, None)]), paper.iri)

    def correct(
        self,
        score: str,
        fields: Fields,
        version: str | None = None,
        *,
        whole_table: bool = False,
        table_version: str | None = None,
    ) -> Correction:
        """With `whole_table`, a new leaderboard or split also goes to the result's table mates."""
        with self._graph.store.hold(write=True):
            paper, found = self._score(score, version)
            if whole_table and table_version not in (None, paper.mates_version(found)):
                raise ConflictError(_CHANGED.format("another result that would move"))
            new = edited(found.result, fields)
            entries: list[CatalogEntry] = []
            if new.leaderboard.folded() != found.result.leaderboard.folded():
                new, entries = self._placed(new)
            else:
                new = replace(new, **found.result.leaderboard._asdict())
            if not (changed := differences(found.result, new)):
                raise UsageError("nothing would change; accept the result instead")
            if whole_table and not entries and new.split == found.result.split:
                raise UsageError("only a change of leaderboard or split goes to the whole table")
            place = new if entries else found.judged
            moved: dict[str, Any] = {**place.leaderboard._asdict(), "known": place.known}
            moved |= {"listed_as": place.listed_as}
            changes = [(found, replace(new, **moved, reviewed=True))]
            mates = paper.table_mates(found) if whole_table else []
            changes += [(mate, replace(mate.judged, **moved, split=new.split)) for mate in mates]
            summary = f"corrected {describe_result(found.result)}: {changed}"
            if mates:
                got = differences(found.result, replace(found.result, **moved, split=new.split))
                summary += f"; and {len(mates)} more in its table: {got}"
            return self._write("correct", summary, verdicts(paper, changes, entries), paper.iri)

    def edit_table(
        self,
        paper: str,
        table: str,
        request: TableRequest,
        files: PaperFiles,
        version: str | None = None,
    ) -> Correction:
        document = files.source(read_paper(self._graph, paper).record)[1]
        with self._graph.store.hold(write=True):
            stored = read_paper(self._graph, paper)
            sheet = read_sheet(stored, document, table)
            if version not in (None, sheet.version) or document.paper.sha256 != stored.paper.sha256:
                raise ConflictError(_CHANGED.format(sheet.table.label or "this table"))
            change, summary = table_edit(sheet, request, self._boards)
            return self._write("table", summary, change, stored.iri)

    def add(self, paper: str, cell: Result, fields: Fields) -> Correction:
        """`cell` has the evidence and the printed number; `fields` say what it is a result of."""
        with self._graph.store.hold(write=True):
            stored = read_paper(self._graph, paper)
            if (part := stored.extracted) is None:
                raise UsageError("this paper was only imported; build it from its file first")
            new, entries = self._placed(replace(edited(cell, fields), reviewed=True))
            change = addition(stored, part, new, entries)
            return self._write("add", f"added {describe_result(new)}", change, stored.iri)

    def describe(self, paper: str, fields: Fields, version: str | None = None) -> Correction:
        change = details(fields)
        given = {name: text for name, text in fields.items() if text is not None}
        summary = ", ".join(f"{name} → {' '.join(given[name].split()) or 'none'}" for name in given)
        with self._graph.store.hold(write=True):
            stored = read_paper(self._graph, paper)
            if version not in (None, stored.version):
                raise ConflictError(_CHANGED.format("the paper's description"))
            keys = match_keys(Paper(doi=change.doi, arxiv_id=change.arxiv_id))
            if others := set(map(str, self._graph.papers.matching(keys))) - {stored.iri}:
                raise ConflictError(f"<{min(others)}> has that id; remove one of the two papers")
            return self._write("describe", f"set the paper's {summary}", change, stored.iri)

    def link(self, kind: LinkKind, name: str, iri: str) -> Correction:
        """Says that a paper, task, dataset, metric or model is described elsewhere too."""
        if not (re.match("https?://", iri := iri.strip().strip("<>")) and is_iri(iri)):
            raise UsageError(f'"{iri}" is no IRI that starts with http:// or https://')
        with self._graph.store.hold(write=True):
            paper = None
            if kind == "paper":
                stored = read_paper(self._graph, self._graph.find_paper(name))
                paper, name = stored.iri, stored.title
            elif kind != "model":
                name = resolve(kind, name, stored_names(self._graph.index, kind))
            elif not papers_naming(self._graph.index, [name]):
                raise NotFoundError(f'no result names a model "{name}"')
            change = Linking(link=Link(kind=kind, name=one_line(kind, name), iri=iri))
            return self._write("link", f"linked the {kind} {name} to {iri}", change, paper)

    def set_task(self, dataset: str, task: str, old: str = UNSPECIFIED) -> Correction:
        """For the dataset's results that have the old task, now and in future."""
        registry, task = self._graph.index.registry, one_line("task", task, MAX_NAME_LENGTH)
        if fold(task) in ("", fold(old)):
            raise UsageError("give another task")
        known = registry.task(task)
        change = Retasking(
            benchmark=registry.benchmark_in(one_line("dataset", dataset)),
            old=one_line("task", old),
            task=known.name if known else task,
        )
        with self._graph.store.hold(write=True):
            names = (board.name for board in boards_where(self._graph.index))
            tasks = {name.task for name in names if change.is_on(name)}
            if fold(old) not in map(fold, tasks):
                held = f"; its tasks are: {', '.join(sorted(tasks))}" if tasks else ""
                raise NotFoundError(f'no result on "{dataset}" has the task "{old}"{held}')
            summary = f"set the task of {change.benchmark}: {change.old} → {change.task}"
            return self._write("task", summary, change)

    def merge(self, board: str, into: Fields, *, create: bool = False) -> Correction:
        """`into` has the parts of the name that differ. With `create` it may be a new name."""
        with self._graph.store.hold(write=True):
            source = self._boards.stored(board)
            check_fields("leaderboard", into, source.name._fields)
            name = edited_name(source.name, into)
            members = self._members(source)
            if source.name not in members:
                raise ConflictError(f"{label(source.name)} is already merged; undo that first")
            if self._graph.index.registry.ranking_of(name).id == source.ranking_id:
                raise UsageError(
                    f"{label(name)} is this leaderboard, or already shares its ranking"
                )
            if (entry := self._boards.usual(name)) is None and not create:
                raise UnknownNameError(
                    f'"{label(name)}" is in neither the store nor the catalogue; ask for a new '
                    "name, or take one of the nearest:",
                    self._boards.nearest(name),
                )
            direction = self._uncorrected_direction(source)
            entry = entry or replace(entry_for(name, "correction"), direction=direction)
            known = entry.origin != "discovered"
            change = Merge(boards=members, into=entry, known=known, every_spelling=True)
            summary = f"merged {label(source.name)} into {label(entry.leaderboard)}"
            return self._write("merge", summary, change)

    def _uncorrected_direction(self, board: Board) -> Direction | None:
        """A corrected one follows a merge by itself, so that it can still be undone."""
        entry = self._boards.entry(board.name)
        if not any(
            isinstance(c.change, Orientation) for c in self._graph.papers.corrections([None])
        ):
            return board.direction
        if entry and entry.origin != "correction":
            return entry.direction
        changes = (c.change for c in self._graph.papers.corrections([None]))
        usual = entry_for(board.name, "correction").direction
        named = (c.into for c in changes if isinstance(c, Merge))
        return next((e.direction for e in named if e.leaderboard == board.name), usual)

    def merge_models(self, model: str, into: str) -> Correction:
        """In every paper, now and in future."""
        if not read_model(model).is_shared:
            raise UsageError(f'each paper means its own model by "{model}"; split it off instead')
        with self._graph.store.hold(write=True):
            change = self._renaming(model, into)
            return self._write(
                "merge", f"merged the model {change.model} into {change.name}", change
            )

    def split_model(self, model: str, paper: str, name: str) -> Correction:
        """Gives what one paper calls so a name of its own."""
        with self._graph.store.hold(write=True):
            iri = read_paper(self._graph, paper).iri
            change = self._renaming(model, name, iri)
            return self._write("split", f"split {change.name} off {change.model}", change, iri)

    def _renaming(self, model: str, name: str, paper: str | None = None) -> Renaming:
        change = Renaming(model=one_line("model", model), name=one_line("name", name))
        if not change.name or read_model(change.name).key == read_model(change.model).key:
            raise UsageError(f'"{name}" is no other name than "{model}"')
        naming = self._graph.read(lambda index: papers_naming(index, [change.model]))
        if not naming or paper not in (None, *naming):
            raise NotFoundError(
                f'no result{" of that paper" * bool(paper)} names a model "{model}"'
            )
        return change

    def set_direction(
        self, direction: Direction, *, board: str | None = None, metric: str | None = None
    ) -> Correction:
        """On one leaderboard, or wherever a metric has that name."""
        if (board is None) == (metric is None):
            raise UsageError("name either a leaderboard or a metric")
        with self._graph.store.hold(write=True):
            if board is None:
                where = resolve("metric", metric or "", stored_names(self._graph.index, "metric"))
                change = Orientation(metric=where, direction=direction)
            else:
                found = self._boards.stored(board)
                names = self._members(found)
                where = label(found.name)
                change = Orientation(metric=found.name.metric, boards=names, direction=direction)
            return self._write("direction", f"{direction} is better for {where}", change)

    def undo(self, id: str | None = None) -> Correction:
        """Takes a correction out; by default, this reviewer's latest."""
        with self._graph.store.hold(write=True):
            every = self._graph.papers.corrections()
            fitting = [c for c in every if (c.id == id if id else c.by == self._name)]
            if not fitting:
                missing = f'there is no correction "{id}"' if id else f"{self._name} has made none"
                raise NotFoundError(f"nothing to undo: {missing}")
            undone = fitting[-1]
            self._check_is_last_of_its_cell(undone)
            self._graph.papers.rewrite(reach(self._graph, undone), undone=[undone])
        return undone

    def _members(self, board: Board) -> tuple[LeaderboardName, ...]:
        """Those that share its ranking, but not by a merge, which may yet be undone.

        Errors stay out of a change to accuracies, and the reverse."""
        merges = self._graph.papers.corrections([None])
        merged = {entry.leaderboard.folded() for entry in successor_entries(merges)}
        alike = (b for b in self._boards.sharing(board) if b.is_complement == board.is_complement)
        return tuple(member.name for member in alike if member.name.folded() not in merged)

    def _check_is_last_of_its_cell(self, correction: Correction) -> None:
        """A later verdict repeats what an earlier one said, so undoing that would do nothing."""
        if correction.paper is None or not self._graph.papers.parts(correction.paper):
            return
        paper = read_paper(self._graph, correction.paper)
        for slot in (slot for part in paper.parts for slot in paper.slots(part)):
            if correction in slot.history and (later := slot.history[-1]) != correction:
                raise ConflictError(f"first undo {later.id}, a later correction of the same cell")

    def _score(self, name: str, version: str | None) -> tuple[StoredPaper, Score]:
        paper, score = find_score(self._graph, name)
        if version not in (None, score.version):
            last = score.slot.history[-1] if score.slot.history else None
            cause = f" ({last.by}: {last.summary})" if last else ""
            raise ConflictError(_CHANGED.format("this result") + cause)
        return paper, score

    def _placed(self, result: Result) -> tuple[Result, list[CatalogEntry]]:
        """With its leaderboard spelled as the store or the catalogue spells it."""
        name = result.leaderboard
        entry, usual = self._boards.entry(name), self._boards.usual(name)
        known = usual is not None and usual.origin != "discovered"
        entry = entry or entry_for(name, "discovered")
        return replace(result, **entry.leaderboard._asdict(), known=known), [entry]

    def _write(
        self, action: Action, summary: str, change: Change, paper: str | None = None
    ) -> Correction:
        correction = Correction(
            id=secrets.token_hex(5),
            number=self._graph.read(last_correction_number) + 1,
            action=action,
            by=self._name,
            time=datetime.now(UTC).replace(microsecond=0),
            summary=summary,
            note=self._note,
            paper=paper,
            change=change,
        )
        self._graph.papers.rewrite(reach(self._graph, correction), [correction])
        return correction


def describe_result(result: Result) -> str:
    of = f" of {result.model}" if result.model else ""
    return f"{result.value:f}{of} on {result.dataset}, {result.metric}"
