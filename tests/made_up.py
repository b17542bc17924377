"""Records of papers that do not exist, with results that nobody measured."""

from dataclasses import replace
from decimal import Decimal

from hypothesis import HealthCheck, Phase, settings

from kg.api.graph import open_store
from kg.ontology.rdf.namespaces import PROV
from kg.ontology.records import CatalogEntry, Evidence, Leaderboard, Paper, PaperRecord, Result, Run
from kg.ontology.registry import shipped_registry
from kg.ontology.registry.metrics import metric_direction
from kg.ontology.registry.placement import placed

QUICK = settings(
    max_examples=30,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)

QA = {"task": "Question Answering", "dataset": "SQuAD1.1", "metric": "F1"}
PERPLEXITY = {"task": "Language Modelling", "dataset": "Penn Treebank", "metric": "Perplexity"}


def result(model, printed, **fields):
    name = {key: fields.get(key, value) for key, value in QA.items()}
    cell = Evidence(
        page=3,
        table="Table 1",
        row=(model or "",),
        column=(name["dataset"], name["metric"]),
        box=(100.0, 200.5, 130.25, 210.0),
        caption="Made-up results.",
    )
    defaults = {"split": "test", "confidence": 0.9, "evidence": cell}
    if "value" not in fields:
        defaults["value"] = Decimal(printed.rstrip("%"))
    made = Result(model=model, printed=printed, **{**name, **defaults, **fields})
    return placed(made, shipped_registry())


def entry(name=QA, **fields):
    return CatalogEntry(**{**name, "direction": metric_direction(name["metric"]), **fields})


def record(number, *results, catalog=(), source=None, **paper):
    """Paper 7 has the arXiv id 2001.00007 and the title "Made-up Paper 7"."""
    described = {
        "title": f"Made-up Paper {number}",
        "authors": ("First Author", "Second Author"),
        "date": "2020-01",
        "arxiv_id": f"2001.{number:05}",
        "sha256": f"{number:064x}",
    }
    names = sorted({result.leaderboard for result in results})
    entries = {name: entry(name._asdict()) for name in names}
    entries.update({given.leaderboard: given for given in catalog})
    return PaperRecord(
        source=source or f"papers/{number}.pdf",
        paper=Paper(**{**described, **paper}),
        leaderboards=tuple(Leaderboard(**name._asdict(), confidence=0.95) for name in names),
        results=results,
        catalog=tuple(entries[name] for name in sorted(entries)),
        run=Run(software="leaderboard-kg 0.1.0", model="0123abcd"),
    )


def imported(number, *results, source="other-site.json", **paper):
    made = record(number, *results, **{"sha256": None, "authors": (), **paper})
    return replace(
        made,
        source=source,
        leaderboards=(),
        results=tuple(
            replace(r, evidence=None, confidence=None, imported_from=source) for r in results
        ),
        catalog=tuple(replace(entry, origin="imported") for entry in made.catalog),
        run=None,
    )


def library():
    """A little of everything that a graph can hold."""
    aliased = entry(aliases=("SQuAD", "Stanford QA"), metric_aliases=("F-score",), papers=30)
    twin = {**QA, "task": "Reading Comprehension"}
    dev = {**QA, "dataset": "SQuAD1.1 dev"}
    cited = {"role": "baseline", "citation": "Author et al., 2018"}
    return [
        record(
            1,
            result("Reader", "81.50"),
            result("Reader", "83.1", conditions={"ensemble": "yes"}, spread=Decimal("0.2")),
            result("Reader", "84.4", split="dev"),
            result("Reader - gate", "79.9", role="ablation"),
            result("OldNet", "77.3", **cited),
            result("Reader", "+4.2", kind="difference"),
            result("Reader", "73.0", metric="EM"),
            catalog=[aliased],
            date="2019-03-04",
            code_urls=("https://example.org/reader",),
        ),
        record(
            2,
            result("Ours", "88.0", split=None, confidence=0.55),
            result("OldNet", "77.8", **cited),
            result("Ours", "89.5", **dev, split="dev"),
            catalog=[aliased, entry(dev, part_of="SQuAD1.1")],
            date="2020-06",
            doi="10.1234/made-up.2",
        ),
        record(
            3,
            result("Ours", "88.0", **twin, reviewed=True),
            result("Slowpoke", "60.1", **twin, role="evaluated", conditions={"shots": "5"}),
            catalog=[entry(twin, ranked_with=aliased.leaderboard)],
            date="2021",
            title='=Quotes " and <script>, \\u0022 & ünïcödé 中文',
        ),
        record(
            4,
            result("Small", "101.2", **PERPLEXITY),
            result("Medium", "54.4", **PERPLEXITY),
            result("Large", "9.8", **PERPLEXITY, evidence=Evidence(sentence="It reaches 9.8.")),
            result("Large", "0.123456789", **{**PERPLEXITY, "metric": "Oddness"}),
            arxiv_id=None,
        ),
        imported(5, result("Outsider", "85.2"), date="2019-11-30"),
    ]


def quads(graph):
    """What two stores share when they hold the same graph: all but the times of runs."""
    return {
        (name, *triple)
        for name in graph.store.graphs(graph.iris.graphs)
        for triple in graph.store.triples(name)
        if triple[1] != PROV.endedAtTime
    }


def store_of(*records, location=":memory:", **options):
    graph = open_store(location, **options)
    graph.add_all(records)
    return graph


def pruning_papers():
    """Three papers on pruning, which quote and contradict each other."""

    def row(model, *scores, role="own", table="Table 1", **conditions):
        named = zip(("HellaSwag", "PIQA", "ARC-Easy", "ARC-Challenge"), scores, strict=False)
        measured = {"task": "Commonsense Reasoning", "metric": "Accuracy", "split": None}
        fields = {"role": role, "conditions": conditions, **measured}
        cell = Evidence(page=int(table[-1]), table=table, row=(model,))
        return [result(model, s, dataset=d, evidence=cell, **fields) for d, s in named if s]

    on_7b = {"backbone": "Llama2-7b", "ratio": "25%"}
    return [
        record(
            21,
            *row("Shears", "60.10", "70.2", "61.0", "35.5", **on_7b),
            *row("Shears", "50.3", "64.0", backbone="Llama2-7b", ratio="50%"),
            *row("Shears", "59.0", "69.9", table="Table 7", **on_7b),
            *row("LLaMA-2 7B", "76.0", "79.1", role="baseline"),
            title="Shears: Pruning à la α & Co",
            authors=("Zoë Müller", "Second Author"),
            date="2023-05",
        ),
        record(
            22,
            *row("Clipper (LLaMA 2 (7B), 25% sparsity)", "62.4", "69.0", "", "36.0"),
            *row("Clipper (LLaMA-7B, 25% sparsity)", "58.8", "68.1"),
            *row("Shears", "60.1", "70.2", role="baseline", **on_7b),
            *row("OldCut", "40.7", "55.5", role="baseline", **on_7b),
            *row("Llama-2-7B", "76.0", "78.0", role="baseline"),
            date="2024-02",
        ),
        record(23, *row("LLaMA-2 7B + Snip", "66.6", shots="5", sparsity="25 %"), date="2024-03"),
    ]
