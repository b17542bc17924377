"""What ORKG holds below a paper, and which of it the sync may change."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from kg.loaders.orkg import vocabulary as orkg
from kg.loaders.orkg.client import Client
from kg.loaders.orkg.replies import Statement, Thing
from kg.loaders.orkg.shape import unmarked
from kg.loaders.orkg.vocabulary import CLASS_OF


@dataclass(frozen=True)
class HeldScore:
    """One path from a contribution to a number, as the leaderboard query follows it."""

    to_benchmark: Statement
    to_evaluation: Statement
    dataset: Thing
    metric: Thing
    value: Thing
    number: Thing

    @property
    def was_edited(self) -> bool:
        """ORKG does not record who edits a literal, but its node's label keeps what we wrote."""
        return unmarked(self.value.label) != self.number.label


class Ownership:
    """ORKG lets anyone edit anything, so these checks are all that protects other people's work."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def made_node(self, thing: Thing) -> bool:
        return self._made(thing) and unmarked(thing.label) is not None

    def made_statement(self, statement: Statement) -> bool:
        predicate = statement.predicate.id
        if not self._made(statement):
            return False
        if predicate in orkg.NODE_PREDICATES:
            return self.made_node(statement.object)
        if predicate in orkg.LITERAL_PREDICATES:
            return self._made(statement.object)
        return predicate in orkg.NAME_PREDICATES

    def uses(self, thing: Thing) -> int:
        """How many statements point at it now."""
        return len(self._client.statements(object_id=thing.id))

    def _made(self, item: Thing | Statement) -> bool:
        return self._client.account is not None and item.created_by == self._client.account


class HeldContribution:
    def __init__(self, link: Statement, subgraph: list[Statement], ownership: Ownership) -> None:
        self.link, self.node = link, link.object
        self._ownership = ownership
        self._below: dict[str, list[Statement]] = defaultdict(list)
        for statement in subgraph:
            self._below[statement.subject.id].append(statement)
        self._unshared: dict[str, bool] = {}
        self.tasks = self.objects(self.node, orkg.HAS_TASK, CLASS_OF["task"])
        self.models = self.objects(self.node, orkg.HAS_MODEL, CLASS_OF["model"])
        self.subject_ids: set[str | None] = {thing.id for thing in self.tasks + self.models}
        self.name = unmarked(self.node.label) or self.node.label
        self.scores = list(self._scores())
        self.was_sent = ownership.made_statement(link)
        self.is_ours = self.was_sent and self._alone_says(self.node, orkg.HAS_TASK, orkg.HAS_MODEL)
        """False once someone else has said what its task or model is."""

    def links(self, node: Thing, predicate: str, of_class: str | None = None) -> list[Statement]:
        return [
            statement
            for statement in self._below[node.id]
            if statement.predicate.id == predicate and of_class in (None, *statement.object.classes)
        ]

    def objects(self, node: Thing, predicate: str, of_class: str | None = None) -> list[Thing]:
        return [statement.object for statement in self.links(node, predicate, of_class)]

    def named_things(self) -> Iterator[Thing]:
        """Its tasks, models, datasets and metrics."""
        return (s.object for s in self._tree(self.link) if s.predicate.id in orkg.NAME_PREDICATES)

    def our_links(self, node: Thing, predicate: str) -> list[Statement]:
        return list(filter(self._ownership.made_statement, self.links(node, predicate)))

    def our_benchmark_on(self, dataset_id: str | None) -> Statement | None:
        for link in self._our_benchmarks():
            if [thing.id for thing in self.objects(link.object, orkg.HAS_DATASET)] == [dataset_id]:
                return link
        return None

    def path_to(self, score: HeldScore) -> tuple[Statement, ...]:
        return self.link, score.to_benchmark, score.to_evaluation

    def sent(self, score: HeldScore) -> bool:
        return all(map(self._ownership.made_statement, self.path_to(score)))

    def owns(self, score: HeldScore) -> bool:
        """Whether the sync made it, and nobody has added to it."""
        made = map(self._ownership.made_statement, self._tree(score.to_evaluation))
        return score.to_benchmark in self._our_benchmarks() and all(made)

    def may_withdraw(self, score: HeldScore) -> bool:
        return self.owns(score) and not score.was_edited and self._may_remove(score.to_evaluation)

    def may_change(self, score: HeldScore) -> bool:
        return self.may_withdraw(score) and self._is_unshared(score.number)

    def largest_parts_without(self, staying: set[str]) -> Iterator[Statement]:
        """The links to all that may go, given the ids of the links that must not."""
        if self.link.id not in staying and self._may_remove(self.link):
            yield self.link
            return
        for benchmark in self._our_benchmarks():
            if benchmark.id not in staying and self._may_remove(benchmark):
                yield benchmark
                continue
            for evaluation in self.our_links(benchmark.object, orkg.HAS_EVALUATION):
                if evaluation.id not in staying and self._may_remove(evaluation):
                    yield evaluation

    def _our_benchmarks(self) -> list[Statement]:
        links = self.our_links(self.node, orkg.HAS_BENCHMARK) if self.is_ours else []
        return [link for link in links if self._alone_says(link.object, orkg.HAS_DATASET)]

    def _may_remove(self, link: Statement) -> bool:
        """Whether the sync made all from here down, and nothing else points at any of it."""
        tree = list(self._tree(link))
        return all(map(self._ownership.made_statement, tree)) and all(
            self._is_unshared(s.object) for s in tree if s.predicate.id in orkg.NODE_PREDICATES
        )

    def _is_unshared(self, thing: Thing) -> bool:
        if thing.id not in self._unshared:
            self._unshared[thing.id] = self._ownership.uses(thing) <= 1
        return self._unshared[thing.id]

    def _alone_says(self, node: Thing, *predicates: str) -> bool:
        return all(self.links(node, p) == self.our_links(node, p) for p in predicates)

    def _tree(self, link: Statement, depth: int = len(orkg.NODE_CLASSES)) -> Iterator[Statement]:
        yield link
        if depth and link.predicate.id in orkg.NODE_PREDICATES:
            for statement in self._below[link.object.id]:
                yield from self._tree(statement, depth - 1)

    def _scores(self) -> Iterator[HeldScore]:
        for benchmark in self.links(self.node, orkg.HAS_BENCHMARK, orkg.BENCHMARK):
            datasets = self.objects(benchmark.object, orkg.HAS_DATASET, CLASS_OF["dataset"])
            for evaluation in self.links(benchmark.object, orkg.HAS_EVALUATION, orkg.EVALUATION):
                yield from (
                    HeldScore(benchmark, evaluation, dataset, metric, value, number)
                    for dataset in datasets
                    for metric in self.objects(
                        evaluation.object, orkg.HAS_METRIC, CLASS_OF["metric"]
                    )
                    for value in self.objects(evaluation.object, orkg.HAS_VALUE, orkg.VALUE)
                    for number in self.objects(value, orkg.HAS_NUMBER)
                )


def read_holdings(client: Client, paper_id: str) -> list[HeldContribution]:
    """Oldest first."""
    links = client.statements(subject_id=paper_id, predicate_id=orkg.HAS_CONTRIBUTION)
    return [
        HeldContribution(link, client.subgraph(link.object.id), Ownership(client))
        for link in sorted(links, key=lambda link: (link.object.created_at, link.object.id))
        if orkg.CONTRIBUTION in link.object.classes
    ]
