"""The steps from what ORKG holds for a paper to what it should hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from kg.loaders.orkg import shape
from kg.loaders.orkg import vocabulary as orkg
from kg.loaders.orkg.holdings import HeldContribution, HeldScore
from kg.loaders.orkg.names import PaperNames
from kg.loaders.orkg.plan import Action
from kg.loaders.orkg.projection import Contribution, Score
from kg.loaders.orkg.replies import Statement
from kg.loaders.orkg.scores import is_same_score
from kg.loaders.orkg.shape import score_subject
from kg.loaders.orkg.vocabulary import Name, label_key
from kg.loaders.orkg.writer import Writer

HELD_BY_OTHERS = "left alone, since someone has edited it, added to it or refers to it"


@dataclass(frozen=True)
class Step:
    actions: Sequence[Action]
    write: Callable[[Writer], None] | None = None


class Comparison:
    def __init__(self, held: list[HeldContribution], names: PaperNames, origin: str) -> None:
        self._held, self._names, self._origin = held, names, origin
        self._explained: set[HeldScore] = set()
        self.unchanged = 0

    def steps(self, contributions: Sequence[Contribution]) -> Iterator[Step]:
        wanted, skipped = self._names.decide(contributions)
        yield Step(skipped)
        unclaimed = [held for held in self._held if held.is_ours]
        homes = self._claim_homes(wanted, unclaimed)
        models = {self._names.id_of("model", contribution.model) for contribution in wanted}
        for contribution, home in zip(wanted, homes, strict=True):
            scores = []
            for score in contribution.scores:
                verdict = self._beside_others(contribution, score, home, models)
                yield Step([verdict] if verdict else [])
                scores += [] if verdict else [score]
            contribution = replace(contribution, scores=tuple(scores))
            if home:
                yield from self._revise(home, contribution)
            elif scores:
                yield self._create(contribution)
        for held in unclaimed:
            yield from self._withdraw(held, keeping=[])

    def _claim_homes(
        self, wanted: list[Contribution], unclaimed: list[HeldContribution]
    ) -> list[HeldContribution | None]:
        """By label first, since a half-written contribution may lack its task or model."""
        homes: list[HeldContribution | None] = [None] * len(wanted)
        for fits in (self._is_named_for, self._is_about):
            for place, contribution in enumerate(wanted):
                if homes[place] is None:
                    home = next((held for held in unclaimed if fits(held, contribution)), None)
                    homes[place] = home
                    unclaimed[:] = [held for held in unclaimed if held is not home]
        return homes

    def _subject_ids(self, contribution: Contribution) -> set[str | None]:
        return {self._names.id_of(*name) for _, name in shape.subject_edges(contribution)}

    def _is_about(self, held: HeldContribution, contribution: Contribution) -> bool:
        return held.subject_ids == self._subject_ids(contribution)

    def _is_named_for(self, held: HeldContribution, contribution: Contribution) -> bool:
        label = label_key(shape.contribution_label(contribution))
        return label_key(held.name) == label and held.subject_ids <= self._subject_ids(contribution)

    def _fills(self, held: HeldScore, score: Score) -> bool:
        ids = (
            self._names.id_of("dataset", score.dataset),
            self._names.id_of("metric", score.metric),
        )
        return (held.dataset.id, held.metric.id) == ids

    def _ours(self, home: HeldContribution, score: Score) -> HeldScore | None:
        """An edit that made the score what we want is as good as our own, interrupted one."""
        for held in home.scores:
            is_ours = self._fills(held, score) and home.owns(held)
            if is_ours and (held.number.label == score.value or home.may_change(held)):
                return held
        return None

    def _beside_others(
        self,
        contribution: Contribution,
        score: Score,
        home: HeldContribution | None,
        our_models: set[str | None],
    ) -> Action | None:
        """Why a score is not sent, if what people entered stands in its way."""
        ours = self._ours(home, score) if home else None
        if ours and ours.number.label == score.value:
            return None
        task = self._names.id_of("task", contribution.task)
        subject = score_subject(shape.contribution_label(contribution), score.dataset, score.metric)
        for other in self._held:
            is_same_model = self._is_about(other, contribution)
            # The same score under a model name that we do not use is our model, spelled otherwise.
            may_be_same = is_same_model or not our_models & {model.id for model in other.models}
            if task not in other.subject_ids or not may_be_same:
                continue
            for held in other.scores:
                if held is ours or not self._fills(held, score) or other.may_withdraw(held):
                    continue
                if is_same_score(held.number.label, score.value):
                    detail = f"{other.node.id} has it already, as {held.number.label}"
                elif is_same_model and other.was_sent and not ours:
                    detail = f"{held.number.label} is not {score.value} but {HELD_BY_OTHERS}"
                else:
                    continue
                self._explained.add(held)
                return Action("skip", "score", subject, detail)
        return None

    def _create(self, contribution: Contribution) -> Step:
        name, node = shape.contribution_label(contribution), shape.contribution_node
        actions = [
            *self._names.actions(name for _, name in shape.subject_edges(contribution)),
            Action("create", "contribution", name),
            *(Action("create", "code link", name, url) for url in contribution.code_urls),
            *self._creating(name, contribution.scores),
        ]
        return Step(actions, lambda w: w.add_contribution(node(contribution, self._origin)))

    def _creating(self, name: str, scores: Sequence[Score]) -> Iterator[Action]:
        for score in scores:
            yield from self._names.actions(
                [Name("dataset", score.dataset), Name("metric", score.metric)]
            )
            detail = score.value + (f" ({score.place})" if score.place else "") + score.trust
            yield Action(
                "create", "score", score_subject(name, score.dataset, score.metric), detail
            )

    def _revise(self, home: HeldContribution, wanted: Contribution) -> Iterator[Step]:
        name = shape.contribution_label(wanted)
        found = {score: self._ours(home, score) for score in wanted.scores}
        if wanted.scores:
            yield from self._complete(home, wanted)
        keeping = [home.link] if wanted.scores else []
        for score, held in found.items():
            if held:
                keeping += [held.to_benchmark, held.to_evaluation]
                yield from self._correct(name, held, score)
        for scores in shape.by_dataset(score for score, held in found.items() if not held):
            dataset = self._names.id_of("dataset", scores[0].dataset)
            if benchmark := home.our_benchmark_on(dataset):
                keeping.append(benchmark)
                for score in scores:
                    actions = list(self._creating(name, [score]))
                    yield _adding(actions, benchmark.object.id, shape.evaluation_edge(score))
            else:
                actions = list(self._creating(name, scores))
                yield _adding(actions, home.node.id, shape.benchmark_edge(scores))
        yield from self._withdraw(home, keeping)

    def _complete(self, home: HeldContribution, wanted: Contribution) -> Iterator[Step]:
        """The task, the model and the code links."""
        name, node = shape.contribution_label(wanted), home.node
        for edge in shape.subject_edges(wanted):
            if self._names.id_of(*edge[1]) not in home.subject_ids:
                yield _adding([Action("create", "contribution", name)], node.id, edge)
        present = {literal.label for literal in home.objects(node, orkg.HAS_CODE)}
        for url in wanted.code_urls:
            if url not in present:
                action = Action("create", "code link", name, url)
                yield _adding([action], node.id, shape.code_edge(url))
        for link in home.our_links(node, orkg.HAS_CODE):
            if link.object.label not in wanted.code_urls:
                yield _removing([Action("remove", "code link", name, link.object.label)], link)

    def _correct(self, name: str, held: HeldScore, score: Score) -> Iterator[Step]:
        subject, evaluation = (
            score_subject(name, score.dataset, score.metric),
            held.to_evaluation.object,
        )
        value_label, label = shape.marked(score.value), shape.marked(shape.evaluation_label(score))
        if held.number.label == score.value:
            self.unchanged += 1
            number_label = [Action("repair", "score", subject)]
        else:
            detail = f"{held.number.label} -> {score.value}{score.trust}"
            action = Action("change", "score", subject, detail)
            yield Step([action], lambda writer: writer.set_number(held.number, score.value))
            number_label = []
        if held.value.label != value_label:
            yield Step(number_label, lambda writer: writer.set_label(held.value, value_label))
        if label_key(evaluation.label) != label_key(label):
            action = Action("change", "place", subject, score.place or "none")
            yield Step([action], lambda writer: writer.set_label(evaluation, label))

    def _withdraw(self, held: HeldContribution, keeping: list[Statement]) -> Iterator[Step]:
        staying = {link.id for link in keeping}
        leaving: dict[HeldScore, Action] = {}
        for score in held.scores:
            if score.to_evaluation.id in staying:
                continue
            subject = score_subject(held.name, score.dataset.label, score.metric.label)
            in_scope = self._names.in_scope(held, score)
            if in_scope and held.may_withdraw(score):
                leaving[score] = Action("remove", "score", subject, score.number.label)
                continue
            staying |= {link.id for link in held.path_to(score)}
            if in_scope and score not in self._explained and held.sent(score):
                detail = f"{score.number.label} is not chosen but {HELD_BY_OTHERS}"
                yield Step([Action("skip", "score", subject, detail)])
        for link in held.largest_parts_without(staying):
            actions = [action for score, action in leaving.items() if link in held.path_to(score)]
            if actions and link == held.link:
                actions.append(Action("remove", "contribution", held.name))
            unfinished = Action("repair", "contribution", held.name, "drops an empty part")
            yield _removing(actions or [unfinished], link)


def _adding(actions: list[Action], subject_id: str, edge: shape.Edge) -> Step:
    return Step(actions, lambda writer: writer.add(subject_id, edge))


def _removing(actions: list[Action], link: Statement) -> Step:
    return Step(actions, lambda writer: writer.remove(link))
