"""The writes of a sync, ordered so that a break at any point can be repaired by reading."""

from collections.abc import Callable
from itertools import count
from typing import Any

from kg.loaders.orkg import vocabulary as orkg
from kg.loaders.orkg.client import Client
from kg.loaders.orkg.holdings import Ownership
from kg.loaders.orkg.replies import Statement, Thing
from kg.loaders.orkg.scores import score_datatype
from kg.loaders.orkg.shape import Edge, Node, Text
from kg.loaders.orkg.vocabulary import Name


class Writer:
    """For one attempt at one paper."""

    def __init__(self, client: Client, id_of: Callable[[Name], str], paper_id: str) -> None:
        self._client, self._id_of, self._paper_id = client, id_of, paper_id
        self._ownership = Ownership(client)
        self._spare: dict[Text, list[str]] = {}

    def add_contribution(self, contribution: Node) -> None:
        resources: dict[str, Any] = {}
        literals: dict[str, Any] = {}
        temporary_ids = (f"#{number}" for number in count(1))

        def reference(target: Name | Text | Node) -> dict[str, Any]:
            if isinstance(target, Name):
                return {"id": self._id_of(target)}
            if isinstance(target, Text) and (spare := self._spare_literal(target)):
                return {"id": spare}
            id = next(temporary_ids)
            if isinstance(target, Text):
                literals[id] = {"label": target.label, "data_type": target.datatype}
                return {"id": id}
            resources[id] = {"label": target.label, "classes": [target.of_class]}
            return {"id": id, "statements": statements(target)}

        def statements(node: Node) -> dict[str, list[Any]]:
            found: dict[str, list[Any]] = {}
            for predicate, target in node.edges:
                found.setdefault(predicate, []).append(reference(target))
            return found

        body = {
            "contribution": {"label": contribution.label, "statements": statements(contribution)},
            "resources": resources,
            "literals": literals,
        }
        self._client.create(f"/api/papers/{self._paper_id}/contributions", body)

    def add(self, subject_id: str, edge: Edge) -> None:
        """A new node is linked last, so that no page ever shows half of it."""
        predicate, target = edge
        if isinstance(target, Name):
            object_id = self._id_of(target)
        elif isinstance(target, Text):
            object_id = self._spare_literal(target) or self._client.create(
                "/api/literals", {"label": target.label, "datatype": target.datatype}
            )
        else:
            body = {"label": target.label, "classes": [target.of_class]}
            object_id = self._client.create("/api/resources", body)
            for below in target.edges:
                self.add(object_id, below)
        triple = {"subject_id": subject_id, "predicate_id": predicate, "object_id": object_id}
        self._client.create("/api/statements", triple)

    def describe_paper(self, body: dict[str, Any]) -> None:
        self._client.update(f"/api/papers/{self._paper_id}", body)

    def set_number(self, literal: Thing, number: str) -> None:
        body = {"label": number, "datatype": score_datatype(number)}
        self._client.update(f"/api/literals/{literal.id}", body)

    def set_label(self, node: Thing, label: str) -> None:
        self._client.update(f"/api/resources/{node.id}", {"label": label})

    def remove(self, link: Statement) -> None:
        unlink(self._client, link)

    def _spare_literal(self, text: Text) -> str | None:
        """One that a broken write of ours left unused. ORKG cannot delete those."""
        if text not in self._spare:
            found = self._client.listing(Thing, "/api/literals", q=text.label, exact="true")
            ours = [
                literal
                for literal in found
                if (literal.label, literal.datatype) == (text.label, text.datatype)
                and literal.created_by == self._client.account
            ]
            self._spare[text] = []
            # A stray is newer than those in use, so a common number costs few requests.
            for literal in sorted(ours, key=lambda literal: literal.created_at, reverse=True):
                if self._ownership.uses(literal):
                    break
                self._spare[text].append(literal.id)
        return self._spare[text].pop() if self._spare[text] else None


def unlink(client: Client, link: Statement) -> None:
    """From the top down: a break leaves marked nodes that nothing points at."""
    client.delete(f"/api/statements/{link.id}")
    if link.predicate.id in orkg.NODE_PREDICATES:
        discard(client, link.object)


def discard(client: Client, node: Thing) -> None:
    """Deletes a node of ours with all below it, unless someone has a use for it."""
    if (below := _if_disposable(client, node)) is not None:
        for statement in below:
            unlink(client, statement)
        client.delete(f"/api/resources/{node.id}")


def leftovers(client: Client) -> list[Thing]:
    """The nodes that broken writes and removals of ours have left outside any paper."""
    return [
        node
        for of_class in orkg.NODE_CLASSES
        for node in our_nodes(client, of_class)
        if not node.shared and _if_disposable(client, node) is not None
    ]


def our_nodes(client: Client, of_class: str) -> list[Thing]:
    found = client.resources(of_class, created_by=client.account) if client.account else []
    return list(filter(Ownership(client).made_node, found))


def _if_disposable(client: Client, node: Thing) -> list[Statement] | None:
    """The statements below a node that is ours alone."""
    ownership = Ownership(client)
    if not ownership.made_node(node) or ownership.uses(node):
        return None
    below = client.statements(subject_id=node.id)
    return below if all(map(ownership.made_statement, below)) else None
