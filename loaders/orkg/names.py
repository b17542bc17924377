"""From names to the resources that ORKG already has for them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from kg.loaders.orkg.client import Client
from kg.loaders.orkg.errors import RejectedError
from kg.loaders.orkg.holdings import HeldContribution, HeldScore
from kg.loaders.orkg.mapping import NEW, Choice
from kg.loaders.orkg.plan import Action
from kg.loaders.orkg.projection import Contribution, Scope, Score
from kg.loaders.orkg.replies import Thing
from kg.loaders.orkg.shape import contribution_label, score_subject, subject_edges
from kg.loaders.orkg.vocabulary import CLASS_OF, Kind, Name
from kg.ontology.support.errors import UsageError


class Names:
    def __init__(self, client: Client, mapping: Iterable[Choice] = ()) -> None:
        self._client = client
        self._mapping = {Name(choice.kind, choice.name).key: choice.id for choice in mapping}
        self._found: dict[Name, list[Thing]] = {}
        self._asked: set[Name] = set()

    def mapped(self, name: Name) -> str | None:
        self._asked.add(name.key)
        return self._mapping.get(name.key)

    def was_needed(self, choice: Choice) -> bool:
        return Name(choice.kind, choice.name).key in self._asked

    def candidates(self, name: Name) -> list[Thing]:
        """The resources with this label and class, or the one that the mapping names."""
        if name.key not in self._found:
            self._found[name.key] = self._look_up(name)
        return self._found[name.key]

    def choices(self) -> Iterator[Choice]:
        """A mapping under which every name that has been settled means the same again."""
        found = {name: things[0].id for name, things in self._found.items() if len(things) == 1}
        for name, id in sorted((self._mapping | found).items()):
            yield Choice(name.kind, name.label, id)

    def obtain(self, name: Name) -> str:
        """The id for a name that had no candidate. Creates the resource unless it has one now."""
        if not self.candidates(name):
            # If the reply is lost, the next attempt must ask the server and not this cache.
            del self._found[name.key]
            body = {"label": name.label, "classes": [CLASS_OF[name.kind]]}
            id = self._client.create("/api/resources", body)
            self._found[name.key] = [Thing(id=id, label=name.label)]
        return self._found[name.key][0].id

    def _look_up(self, name: Name) -> list[Thing]:
        chosen, of_class = self.mapped(name), CLASS_OF[name.kind]
        if chosen in (None, NEW):
            found = self._client.named(of_class, name.label)
            if chosen == NEW:
                return [thing for thing in found if thing.created_by == self._client.account][:1]
            return found
        thing = self._client.find(Thing, f"/api/resources/{chosen}")
        thing = None if thing and thing.visibility == "DELETED" else thing
        if thing is None or of_class not in thing.classes:
            cause = f"lacks the class {of_class}" if thing else "does not exist"
            raise RejectedError(
                f"the {name.kind} {name.label!r} is mapped to {chosen}, which {cause}"
            )
        return [thing]


class PaperNames:
    """The names of one paper. Among several resources, the one that it was sent with holds."""

    def __init__(self, names: Names, held: list[HeldContribution], scope: Scope) -> None:
        self._names, self._scope = names, scope
        self._used = {thing.id for c in held if c.was_sent for thing in c.named_things()}
        self._undecided: set[str] = set()

    def id_of(self, kind: Kind, label: str | None) -> str | None:
        """For a name without a resource, a placeholder that equals no id."""
        if label is None:
            return None
        name = Name(kind, label)
        found = self._candidates(name)
        return found[0].id if found else f"#{name.key}"

    def obtain(self, name: Name) -> str:
        found = self._candidates(name)
        return found[0].id if found else self._names.obtain(name)

    def actions(self, names: Iterable[Name]) -> Iterator[Action]:
        for name in names:
            if found := self._candidates(name):
                yield Action("reuse", name.kind, name.label, found[0].id)
            else:
                yield Action("create", name.kind, name.label)

    def decide(self, wanted: Sequence[Contribution]) -> tuple[list[Contribution], list[Action]]:
        """Without the scores that wait for a decision, and with names of one resource merged."""
        firsts: dict[object, Contribution] = {}
        scores: dict[object, dict[object, Score]] = {}
        actions = []
        for contribution in wanted:
            about = [name for _, name in subject_edges(contribution)]
            key = tuple(self.id_of(*name) for name in about)
            for score in contribution.scores:
                board = [Name("dataset", score.dataset), Name("metric", score.metric)]
                subject = score_subject(
                    contribution_label(contribution), score.dataset, score.metric
                )
                if questions := list(self._questions(about + board)):
                    actions += [*questions, Action("skip", "score", subject, "a name is undecided")]
                    continue
                firsts.setdefault(key, contribution)
                slot = tuple(self.id_of(*name) for name in board)
                if scores.setdefault(key, {}).setdefault(slot, score) is not score:
                    detail = "the mapping gives its row to another score"
                    actions.append(Action("skip", "score", subject, detail))
        merged = [replace(c, scores=tuple(scores[key].values())) for key, c in firsts.items()]
        return merged, actions

    def in_scope(self, held: HeldContribution, score: HeldScore) -> bool:
        """Whether this run speaks for a score that ORKG holds."""
        if self._undecided & {*held.subject_ids, score.dataset.id, score.metric.id}:
            return False
        parts: dict[Kind, list[Thing]] = {
            "task": held.tasks,
            "dataset": [score.dataset],
            "metric": [score.metric],
        }
        return all(self._admits(kind, things) for kind, things in parts.items())

    def _admits(self, kind: Kind, things: list[Thing]) -> bool:
        listed = [name for name in self._scope if name.kind == kind]
        return not listed or any(
            thing.id in {candidate.id for candidate in self._candidates(name)}
            for name in listed
            for thing in things
        )

    def _candidates(self, name: Name) -> list[Thing]:
        found = self._names.candidates(name)
        return [thing for thing in found if thing.id in self._used] or found

    def _questions(self, names: list[Name]) -> Iterator[Action]:
        for name in names:
            if len(found := self._candidates(name)) > 1:
                self._undecided.update(thing.id for thing in found)
                yield Action("undecided", name.kind, name.label, describe_candidates(found))


def find_research_field(client: Client, text: str) -> str:
    """By id or name."""
    of_class = CLASS_OF["field"]
    is_id = re.fullmatch(r"R[0-9]+", text)
    thing = client.find(Thing, f"/api/resources/{text}") if is_id else None
    if thing and thing.is_listed and of_class in thing.classes:
        return thing.id
    found = client.named(of_class, text) if text.strip() else []
    if len(found) > 1:
        raise UsageError(
            f"several research fields fit, so give an id: {describe_candidates(found)}"
        )
    if not found:
        raise UsageError(f"{client.host} has no research field {text!r}")
    return found[0].id


def describe_candidates(things: Iterable[Thing]) -> str:
    return "; ".join(
        f"{thing.id} {thing.label!r} (since {thing.created_at[:10]}, used {thing.shared} times)"
        for thing in things
    )
