"""Corrections of rows and columns, on the sample paper, whose first table is:

            Dev EM, Dev F1, Test EM, Test F1
SpanNet, EchoReader, DeepMatch, Lantern
"""

from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import pytest

from kg.api.graph import open_store
from kg.api.paper_files import PaperFiles
from kg.api.scores import ConflictError, read_paper
from kg.extract.document import Cell, Document, Table
from kg.extract.evaluation.corpus import read_corpus
from kg.extract.readers import read_document
from kg.extract.training.interpreting.truth import find_truth
from kg.ontology.rdf.namespaces import RDFS
from kg.ontology.support.errors import UsageError
from kg.review.corpus import write_corpus
from kg.review.reviewer import Reviewer
from kg.review.sheets import read_sheet
from kg.review.suggestions import Suggestions
from kg.review.table_edits import TableRequest
from kg.review.table_queue import coverage, table_queue
from tests.kg.reviewing import LANTERN, lantern, misread_lantern, ranked, score_of
from tests.made_up import QA, entry, library, quads, record, result


class Desk:
    def __init__(self, graph, paper):
        self.graph, self.paper = graph, graph.add(paper)
        self.files, self.reviewer = PaperFiles(graph), Reviewer(graph, "tester")

    def edit(self, table="1", version=None, **asked):
        request = TableRequest(**asked)
        return self.reviewer.edit_table(self.paper, table, request, self.files, version)

    def sheet(self, table="1"):
        stored = read_paper(self.graph, self.paper)
        return read_sheet(stored, self.files.source(stored.record)[1], table)

    def results(self, **wanted):
        found = next(self.graph.records(self.paper)).results
        return [r for r in found if all(getattr(r, k) == v for k, v in wanted.items())]

    def mend(self):
        self.edit(rows=["Lantern"], fields={"role": "own"})
        self.edit(columns=["Test F1"], fields={"metric": "F1"})
        self.edit(columns=["Dev"], include=True)
        self.edit(accept=True)


@pytest.fixture
def desk():
    with open_store(":memory:") as graph:
        yield Desk(graph, misread_lantern())


def test_one_edit_changes_a_row_or_a_column(desk):
    desk.edit(rows=["lantern"], fields={"role": "own", "conditions": "ensemble"})
    assert [(r.role, r.conditions) for r in desk.results(model="Lantern")] == [
        ("own", {"ensemble": "yes"})
    ] * 2
    made = desk.edit(columns=["4"], fields={"metric": "F1"})
    assert made.summary == "Table 1, column Test > F1: metric Recall → F1 (4 results)"
    assert ranked(desk.graph) == [("Lantern", 90.8)]
    assert not desk.results(metric="Recall") and not desk.results(reviewed=True)


def test_a_column_that_gave_nothing_comes_in_as_it_was_proposed(desk):
    assert [len(line.results) for line in desk.sheet().columns] == [0, 0, 4, 4]
    desk.edit(columns=["1-2"], include=True)
    assert {(r.dataset, r.metric) for r in desk.results(split="dev")} == {
        ("SQuAD1.1 dev", "EM"),
        ("SQuAD1.1 dev", "F1"),
    }
    assert len(desk.results()) == 16


def test_a_table_without_an_interpretation_is_built_up_in_any_order():
    with open_store(":memory:") as graph:
        desk = Desk(graph, replace(lantern(), results=(), leaderboards=(), catalog=()))
        with pytest.raises(UsageError, match="need a dataset"):
            desk.edit(include=True)
        desk.edit(rows=["4"], fields={"role": "own", "model": "Lantern"})
        assert "no dataset or metric for 16" in desk.edit(fields={"dataset": "squad 1.1"}).summary
        desk.edit(columns=["Test > F1"], fields={"metric": "F1"})
        assert ranked(graph) == [("Lantern", 90.8)]
        assert {r.task for r in desk.results()} == {"Question Answering"}


def test_rows_can_say_what_is_measured_as_in_a_stacked_table(desk):
    desk.edit(rows=["1-2"], columns=["Test"], fields={"dataset": "TriviaQA dev"})
    moved = desk.results(benchmark="TriviaQA")
    assert {(r.model, r.split) for r in moved} == {("SpanNet", "dev"), ("EchoReader", "dev")}
    assert len(desk.results(benchmark="SQuAD1.1")) == 4


def test_turning_kinds_rejecting_and_mending(desk):
    desk.edit(rows=["Lantern"], columns=["4"], fields={"value": "90.3 ± 0.2"})
    assert [f"{r.value} {r.spread}" for r in desk.results(printed="90.8")] == ["90.3 0.2"]
    desk.edit(rows=["SpanNet"], reject=True)
    desk.edit(columns=["3"], fields={"metric": "Precision"})
    assert not desk.results(model="SpanNet")
    desk.edit(rows=["Lantern"], fields={"role": "own"})
    desk.edit(kind="ablation")
    assert {r.role for r in desk.results(model="Lantern")} == {"ablation"}
    desk.edit(kind="none")
    assert not desk.results() and desk.sheet().reading.checked
    desk.edit(kind="main")
    assert desk.results() and not desk.results(reviewed=True)
    desk.edit(turn=True)
    desk.edit(rows=["Lantern"], fields={"dataset": "DROP", "metric": "F1"})
    assert [r.model for r in desk.results(dataset="DROP")] == ["EM", "F1", "EM", "F1"]
    assert desk.sheet().reading.models_in == "column"


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"rows": ["Nobody"], "reject": True}, r'no row "Nobody"(?s:.*)4  Lantern'),
        ({"fields": {"colour": "red"}}, "no field colour"),
        ({"rows": ["1"], "fields": {"value": "3"}}, "belongs to one cell"),
        ({"rows": ["1"], "fields": {"role": "ours"}}, "role is one of"),
        ({"rows": ["1"], "turn": True}, "only a whole table"),
        ({"rows": ["1"], "fields": {"model": "SpanNet"}}, "nothing would change"),
    ],
)
def test_a_wrong_call_says_why(desk, asked, message):
    with pytest.raises(UsageError, match=message):
        desk.edit(**asked)
    assert not desk.graph.papers.corrections()


def test_edits_last_through_another_model_and_an_export(desk, tmp_path):
    desk.mend()
    mended = desk.results()
    assert len(mended) == 16 and all(r.reviewed for r in mended)
    other = lantern()
    wrong = replace(other.results[0], dataset="TriviaQA", role="ablation")
    desk.graph.add(replace(other, results=(wrong,), catalog=()))
    assert sorted(map(repr, desk.results())) == sorted(map(repr, mended))
    assert desk.sheet().reading.checked
    desk.graph.export(tmp_path / "all.nq")
    with open_store(":memory:") as copy:
        copy.import_file(tmp_path / "all.nq")
        assert quads(copy) == quads(desk.graph) and not copy.validate()


def test_undo_leaves_no_trace_and_goes_from_the_last_edit_back(desk):
    before = quads(desk.graph)
    desk.mend()
    with pytest.raises(ConflictError, match="first undo"):
        desk.reviewer.undo(desk.graph.papers.corrections()[0].id)
    for _ in range(4):
        desk.reviewer.undo()
    assert quads(desk.graph) == before


def test_a_table_that_changed_since_it_was_shown_is_not_edited(desk):
    seen = desk.sheet().version
    desk.reviewer.accept(score_of(desk.graph, "90.8"))
    with pytest.raises(ConflictError, match="Table 1 has changed"):
        desk.edit(version=seen, columns=["4"], fields={"metric": "F1"})


def test_runners_up_and_corrected_names_are_offered(desk):
    def offered(sheet):
        offers = Suggestions(desk.graph.papers.corrections()).on(sheet, sheet.columns[3])
        return [(offer.field, offer.value, offer.why) for offer in offers]

    assert offered(desk.sheet()) == [("metric", "F1", "runner-up")]
    unmended = desk.sheet()
    desk.edit(columns=["4"], fields={"metric": "Token F1"})
    later = replace(unmended, paper=replace(unmended.paper, iri="another paper"))
    assert offered(later)[0] == ("metric", "Token F1", "corrected before")
    complete = Suggestions(desk.graph.papers.corrections()).completions
    assert complete(desk.graph.index.registry, "metric", "token", "")[0] == "Token F1"
    assert complete(desk.graph.index.registry, "dataset", "ms coco", "")[0] == "COCO"


def test_the_queue_holds_tables_by_what_they_change(desk):
    desk.graph.add_all(library()[:2])
    queued = {t.paper: t.why for t in table_queue(desk.graph.index).tables}
    assert "no row of this paper was taken for its own" in queued["Lantern"]
    assert "first place" in queued["Made-up Paper 2"]
    assert next(iter(queued)) == "Made-up Paper 2"
    assert [(t.results, t.numbers) for t in coverage(desk.graph.index, desk.paper)] == [(8, 16)]
    desk.mend()
    assert not table_queue(desk.graph.index, desk.paper).tables


def test_a_checked_table_is_a_complete_label(desk, tmp_path):
    desk.mend()
    write_corpus(desk.graph, tmp_path / "corpus")
    [paper] = read_corpus(tmp_path / "corpus")
    truth = find_truth(read_document(LANTERN), paper.complete)
    assert truth.kinds == {0: "main"}
    assert [(t.row.model, t.column.metric, t.column.split) for t in truth.cells.values()] == [
        (("Lantern",), (metric,), split) for split in ("dev", "test") for metric in ("EM", "F1")
    ]


def test_equal_halves_of_a_cell_and_tables_of_one_label_stay_apart():
    def table(*printed):
        where = {"row_index": 1, "column_index": 1, "row": ("Net",), "page": 1}
        cells = (
            Cell(text=x, value=Decimal(x), part=n, column=("A", "ab"[n]), box=box, **where)
            for box in [(0, int(printed[0]), 9, int(printed[0]) + 9)]
            for n, x in enumerate(printed)
        )
        return Table(label="Table 1", caption="Made up.", cells=tuple(cells))

    made = record(1)
    document = Document(paper=made.paper, tables=(table("16", "16"), table("70")))
    with open_store(":memory:") as graph:
        desk = Desk(graph, made)
        desk.files = SimpleNamespace(source=lambda _: (None, document))
        for column, metric in (("a", "F1"), ("b", "EM")):
            desk.edit("#1", columns=[column], fields={"dataset": "DROP", "metric": metric})
        desk.edit("#1", accept=True)
        assert [r.metric for r in desk.results(reviewed=True)] == ["F1", "EM"]
        assert [desk.sheet(key).reading.checked for key in ("#1", "#2")] == [True, False]


def test_ids_are_set_found_and_undone(graph, reviewer):
    paper, before = graph.find_paper("Made-up Paper 4"), quads(graph)
    fields = {"doi": "https://doi.org/10.1234/abc", "arxiv_id": "arXiv:2101.00004v2", "date": ""}
    reviewer.describe(paper, fields)
    assert graph.find_paper("10.1234/abc") == graph.find_paper("2101.00004") == paper
    assert next(graph.records(paper)).paper.date is None
    reviewer.undo()
    assert quads(graph) == before
    with pytest.raises(ConflictError, match="has that id"):
        reviewer.describe(paper, {"arxiv_id": "2001.00001"})
    with pytest.raises(UsageError, match="no DOI"):
        reviewer.describe(paper, {"doi": "abc"})


@pytest.mark.parametrize(
    ("kind", "name"), [("dataset", "squad 1.1"), ("model", "Reader"), ("paper", "2001.00001")]
)
def test_a_link_lasts_through_a_rebuild(graph, reviewer, kind, name):
    def linked():
        return {q[1] for q in quads(graph) if q[2] == RDFS.seeAlso and "Q1" in q[3]}

    reviewer.link(kind, name, "https://example.org/Q1")
    graph.remove("2001.00001")
    graph.add(library()[0])
    [thing] = linked()
    assert f"/{kind}/" in thing
    reviewer.undo()
    assert not linked()


def test_a_task_is_set_for_all_metrics_and_later_papers(graph, reviewer):
    def untasked(number):
        names = {"task": "Unspecified", "dataset": "TideQA"}
        return record(number, *(result("Net", "50", **names, metric=m) for m in ("F1", "EM")))

    graph.add(untasked(7))
    reviewer.set_task("tideqa", "question answering")
    graph.add(untasked(8))
    tasks = {r.task for each in graph.records() for r in each.results if r.dataset == "TideQA"}
    assert tasks == {"Question Answering"}
    reviewer.undo()
    assert graph.leaderboard("TideQA").task == "Unspecified"


def test_a_direction_follows_a_merge_and_can_still_be_undone(graph, reviewer):
    odd = {**QA, "dataset": "TideQA"}
    graph.add(record(7, result("Net", "50", **odd), catalog=[entry(odd)]))
    turned = reviewer.set_direction("lower", board=" / ".join(odd.values()))
    reviewer.merge(" / ".join(odd.values()), {"dataset": "EbbQA"}, create=True)
    assert graph.leaderboard("EbbQA").direction == "lower"
    reviewer.undo(turned.id)
    assert graph.leaderboard("EbbQA").direction == "higher"
