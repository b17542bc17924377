"""Made-up papers, and the stand-in as the tests drive it."""

from dataclasses import dataclass, replace
from decimal import Decimal

import requests
from pyoxigraph import RdfFormat, Store

from kg.loaders.orkg.apply import apply_plan
from kg.loaders.orkg.client import Client
from kg.loaders.orkg.login import Credentials
from kg.loaders.orkg.model_labels import model_label
from kg.loaders.orkg.planner import Request, make_plan
from kg.loaders.orkg.scores import score_text
from kg.loaders.orkg.transport import Pace
from kg.ontology.records import Evidence, Paper, PaperRecord, Result
from tests.loaders.orkg.standin.accounts import user_id
from tests.loaders.orkg.standin.server import OTHER_USER, PASSWORD, USER, StandIn

ME, OTHER = user_id(USER), user_id(OTHER_USER)
SHARED = Paper(title="Tagging with Made-Up Numbers", doi="10.1234/Made.UP", date="2020-05")
"""ORKG has this one from the start, with another user's contribution."""
NEW = Paper(
    title="Parsing with Invented Scores",
    authors=("First Author", "Second Author"),
    arxiv_id="2101.00001",
    date="2021-01",
    code_urls=("https://example.org/code",),
)
THEIR_ROW = (SHARED.title, "Tagging", "Corpus A", "F1", "Their Model", "70.5")
PREFIXES = """
PREFIX orkgc: <http://orkg.org/orkg/class/>
PREFIX orkgp: <http://orkg.org/orkg/predicate/>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
"""
LEADERBOARD = f"""{PREFIXES}
SELECT ?title ?task ?dataset ?metric ?model ?score WHERE {{
  ?paper a orkgc:Paper ; rdfs:label ?title ; orkgp:P30 [ a orkgc:ResearchField ] ; orkgp:P31 ?c .
  ?c a orkgc:Contribution ; orkgp:PWC_HAS_BENCHMARK ?benchmark ; orkgp:P32 ?problem .
  ?problem a orkgc:Problem ; rdfs:label ?task .
  ?benchmark a orkgc:C14022 ; orkgp:P2005 ?data ; orkgp:P34 ?evaluation .
  ?data a orkgc:BENCHMARK_DATASET ; rdfs:label ?dataset .
  ?evaluation a orkgc:C23007 ; orkgp:P45074 ?measure ; orkgp:P45073 ?value .
  ?measure a orkgc:C20041 ; rdfs:label ?metric .
  ?value a orkgc:C23008 ; orkgp:P45075 ?score .
  OPTIONAL {{ ?c orkgp:P1004 [ a orkgc:Model ; rdfs:label ?model ] }}
}}"""


def result(value, model="Net", dataset="Corpus A", metric="F1", task="Tagging", **more):
    defaults = {"confidence": 0.9, "evidence": Evidence(page=7, table="Table 5")}
    names = {"task": task, "dataset": dataset, "metric": metric, "model": model}
    return Result(**names, printed=value, value=Decimal(value), **defaults | more)


def record(paper, *results, **metadata):
    return PaperRecord(source="made-up.pdf", paper=replace(paper, **metadata), results=results)


def row(paper, value, model="Net", dataset="Corpus A", metric="F1", task="Tagging"):
    return paper.title, task, dataset, metric, model, value


def leaderboard_rows(url):
    """Every row of every benchmark page, asked for without the client under test."""

    def listing(path):
        for number in range(1000):
            reply = session.get(f"{url}/api/{path}", params={"page": number}, timeout=10)
            reply.raise_for_status()
            yield from reply.json()["content"]
            if number + 1 >= reply.json()["page"]["total_pages"]:
                return

    with requests.Session() as session:
        return {
            (
                r["paper_title"],
                task["label"],
                data["label"],
                r["metric"],
                r["model_name"],
                r["score"],
            )
            for task in (summary["research_problem"] for summary in listing("benchmarks/summary"))
            for data in listing(f"datasets/research-problem/{task['id']}")
            for r in listing(f"datasets/{data['id']}/problem/{task['id']}/summary")
        }


def stored_rows(graph):
    return {
        (record.paper.title, *r.leaderboard, model_label(r, record.paper), score_text(r))
        for record in graph.records()
        for r in record.results
    }


def exported_rows(data, format=RdfFormat.TURTLE):
    store = Store()
    store.load(data, format)
    rows = [tuple(term and term.value for term in found) for found in store.query(LEADERBOARD)]
    assert len(rows) == len(set(rows))
    return set(rows)


@dataclass
class Orkg:
    server: StandIn

    @property
    def graph(self):
        return self.server.graph

    def sleep(self, seconds):
        self.server.accounts.now += seconds

    def client(self, attempts=5, password=PASSWORD, user=USER, rate=1e9):
        """On the stand-in's clock, which sleeping moves."""
        pace = Pace(rate, attempts, lambda: self.server.accounts.now, self.sleep)
        login = Credentials(self.server.token_url, user, password) if user else None
        return Client(self.server.url, pace, login)

    def plan(self, *records, user=USER, **request):
        with self.client(user=user) as client:
            return make_plan(client, records, Request(**{"store": "/store"} | request))

    def apply(self, plan, attempts=5):
        with self.client(attempts) as client:
            return [outcome.error for outcome in apply_plan(client, plan) if outcome.error]

    def sync(self, *records, attempts=5, **request):
        """The errors."""
        with self.client(attempts) as client:
            plan = make_plan(client, records, Request(**{"store": "/store"} | request))
            outcomes = [*plan.papers, *apply_plan(client, plan)]
        return [outcome.error for outcome in outcomes if outcome.error]

    def writes_of_sync(self, *records, **request):
        self.server.calls.clear()
        assert self.sync(*records, **request) == []
        return self.server.writes

    def rows(self):
        """But for the other user's first one."""
        self.server.fault_for = lambda call: None
        rows = leaderboard_rows(self.server.url)
        assert THEIR_ROW in rows
        return rows - {THEIR_ROW}

    def ids(self, of_class, label=None):
        return [t.id for t in self.graph.of_class(of_class) if label in (None, t.label)]

    def ours(self, of_class):
        return [thing for thing in self.graph.of_class(of_class) if thing.created_by == ME]

    def named(self, of_class, label, user=OTHER):
        return (self.ids(of_class, label) or [self.graph.add_resource(label, [of_class], user)])[0]

    def enter_paper(self, title, doi=None, field="R133", **metadata):
        metadata["identifiers"] = {"doi": [doi]} if doi else {}
        id = self.graph.add_resource(title, ["Paper"], OTHER, metadata=metadata)
        if field:
            self.graph.add_statement(id, "P30", field, OTHER)
        return id

    def enter_result(self, title, task, dataset, metric, model, score, user=OTHER):
        """As a person would by hand. Gives the contribution."""
        graph, paper = self.graph, self.ids("Paper", title)[0]
        contribution = graph.add_resource("Contribution 1", ["Contribution"], user)
        benchmark = graph.add_resource("Benchmark", ["C14022"], user)
        for triple in [
            (paper, "P31", contribution),
            (contribution, "P32", self.named("Problem", task)),
            (contribution, "P1004", self.named("Model", model)),
            (contribution, "PWC_HAS_BENCHMARK", benchmark),
            (benchmark, "P2005", self.named("BENCHMARK_DATASET", dataset)),
        ]:
            graph.add_statement(*triple, user)
        self.enter_score(benchmark, metric, score, user)
        return contribution

    def enter_score(self, benchmark, metric, score, user=OTHER):
        graph = self.graph
        evaluation = graph.add_resource("Evaluation", ["C23007"], user)
        value = graph.add_resource("Value", ["C23008"], user)
        graph.add_statement(benchmark, "P34", evaluation, user)
        graph.add_statement(evaluation, "P45074", self.named("C20041", metric), user)
        graph.add_statement(evaluation, "P45073", value, user)
        graph.add_statement(value, "P45075", graph.add_literal(score, "xsd:string", user), user)
