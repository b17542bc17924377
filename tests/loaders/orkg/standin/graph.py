"""The stand-in's data: things, and statements about them."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

NOBODY = "00000000-0000-0000-0000-000000000000"
SEEDED_CLASSES = ("Paper", "Contribution", "ResearchField", "Problem", "Model")
SEEDED_PREDICATES = ("P30", "P31", "P32", "P34")
BENCHMARK_CLASSES = ("C14022", "BENCHMARK_DATASET", "C23007", "C20041", "C23008")
BENCHMARK_PREDICATES = (
    *("P1004", "P4077", "PWC_HAS_BENCHMARK", "P2005", "P45074", "P45073", "P45075"),
    *("P28", "P29", "description"),
)
FIELDS = {
    "R112125": "Machine Learning",
    "R145261": "Natural Language Processing",
    "R133": "Artificial Intelligence",
}


@dataclass
class Thing:
    id: str
    kind: str
    label: str
    created_by: str = NOBODY
    classes: tuple = ()
    datatype: str | None = None
    uri: str | None = None
    extraction_method: str = "UNKNOWN"
    visibility: str = "DEFAULT"
    modifiable: bool = True
    serial: int = 0
    metadata: dict = field(default_factory=dict)
    """A paper's authors, identifiers and publication."""


@dataclass
class Statement:
    id: str
    subject: str
    predicate: str
    object: str
    created_by: str
    modifiable: bool = True


class Graph:
    def __init__(self, fresh_installation=False):
        self.things, self.statements = {}, {}
        self._outgoing, self._incoming = defaultdict(dict), defaultdict(dict)
        self._serial = 1_000_000
        for id in SEEDED_CLASSES + (() if fresh_installation else BENCHMARK_CLASSES):
            self.things[id] = Thing(id, "class", id)
        for id in SEEDED_PREDICATES + (() if fresh_installation else BENCHMARK_PREDICATES):
            self.things[id] = Thing(id, "predicate", id)
        for id, label in FIELDS.items():
            self.add_resource(label, ["ResearchField"], NOBODY, id=id)

    def _new_id(self, prefix):
        self._serial += 1
        return f"{prefix}{self._serial}"

    def add_resource(self, label, classes, user, id=None, **more):
        id = id or self._new_id("R")
        self.things[id] = Thing(
            id, "resource", label, user, tuple(classes), serial=self._serial, **more
        )
        return id

    def add_literal(self, label, datatype, user):
        id = self._new_id("L")
        self.things[id] = Thing(id, "literal", label, user, datatype=datatype, serial=self._serial)
        return id

    def add_statement(self, subject, predicate, object, user):
        for existing in self.outgoing(subject, predicate):
            if existing.object == object:
                return existing.id
        return self.put_statement(Statement(self._new_id("S"), subject, predicate, object, user))

    def put_statement(self, statement):
        self.statements[statement.id] = statement
        self._outgoing[statement.subject][statement.id] = statement
        self._incoming[statement.object][statement.id] = statement
        return statement.id

    def remove_statement(self, id, keep_literal=False):
        statement = self.statements.pop(id)
        del self._outgoing[statement.subject][id], self._incoming[statement.object][id]
        is_literal = self.things[statement.object].kind == "literal"
        if is_literal and not keep_literal and not self.incoming(statement.object):
            del self.things[statement.object]

    def remove_resource(self, id):
        for statement in self.outgoing(id) + self.incoming(id):
            self.remove_statement(statement.id)
        del self.things[id]

    def outgoing(self, id, predicate=None):
        return [s for s in self._outgoing[id].values() if predicate in (None, s.predicate)]

    def incoming(self, id):
        return list(self._incoming[id].values())

    def objects(self, id, predicate, of_class=None):
        """Without a class, the literals."""
        things = [self.things[s.object] for s in self.outgoing(id, predicate)]
        return [t for t in things if (of_class in t.classes if of_class else t.kind == "literal")]

    def of_class(self, name):
        return [thing for thing in self.things.values() if name in thing.classes]

    def view(self, thing):
        created_at = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=thing.serial)
        view = {
            "id": thing.id,
            "label": thing.label,
            "created_by": thing.created_by,
            "created_at": created_at.isoformat(),
            "modifiable": thing.modifiable,
            "_class": thing.kind,
        }
        if thing.kind == "resource":
            shared = len(self._incoming[thing.id])
            view["visibility"] = thing.visibility
            view |= {"classes": list(thing.classes), "uri": thing.uri, "shared": shared}
        if thing.kind == "literal":
            view["datatype"] = thing.datatype
        return view

    def statement_view(self, statement):
        parts = {
            part: self.view(self.things[getattr(statement, part)])
            for part in ("subject", "predicate", "object")
        }
        return {"id": statement.id, **parts, "created_by": statement.created_by}

    def fingerprint(self):
        """Everything stored, strays included, in a form that does not depend on the ids."""

        def describe(thing):
            below = [
                (s.predicate, s.created_by, describe(self.things[s.object]))
                for s in self.outgoing(thing.id)
            ]
            own = (thing.kind, thing.label, thing.classes, thing.datatype, thing.created_by)
            return repr((own, thing.extraction_method, thing.metadata, sorted(below)))

        return sorted(describe(thing) for thing in self.things.values())

    def entered_by(self, user):
        """A user's things and statements, ids included."""
        items = [*self.things.values(), *self.statements.values()]
        return sorted(repr(item) for item in items if item.created_by == user)
