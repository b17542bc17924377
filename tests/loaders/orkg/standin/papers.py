"""Papers and contributions."""

from tests.loaders.orkg.standin import rules
from tests.loaders.orkg.standin.routing import (
    CONTRIBUTION,
    PAPER,
    Location,
    check_modifiable,
    check_owner,
    route,
)
from tests.loaders.orkg.standin.rules import Problem, check_fields, page_of

REQUIRED = {
    "title": str,
    "research_fields": list,
    "authors": list,
    "observatories": list,
    "organizations": list,
}
OPTIONAL = {"identifiers": dict, "publication_info": dict, "extraction_method": str}
DEFINITIONS = {"resources": dict, "literals": dict}


def identifiers(paper, key="doi"):
    return paper.metadata.get("identifiers", {}).get(key, [])


def paper_view(graph, paper):
    def listed(predicate, of_class):
        found = graph.objects(paper.id, predicate, of_class)
        return [{"id": thing.id, "label": thing.label} for thing in found]

    publication = dict.fromkeys(("published_year", "published_month", "published_in", "url"))
    return {
        "id": paper.id,
        "title": paper.label,
        "identifiers": paper.metadata.get("identifiers", {}),
        "authors": [{"id": None, **author} for author in paper.metadata.get("authors", [])],
        "publication_info": publication | paper.metadata.get("publication_info", {}),
        "research_fields": listed("P30", "ResearchField"),
        "contributions": listed("P31", "Contribution"),
        "created_by": paper.created_by,
        "visibility": paper.visibility,
        "modifiable": paper.modifiable,
        "published": paper.metadata.get("published", False),
    }


@route("GET", "/api/papers", PAPER)
def find_papers(request):
    query, found = request.query, request.graph.of_class("Paper")
    if "doi" in query:
        rules.check_doi(query["doi"])
        # The stored DOI is lowercased and the parameter is not.
        found = [p for p in found if query["doi"] in map(str.lower, identifiers(p))]
    if "title" in query:
        found = [p for p in found if rules.label_matches(p.label, query["title"], query)]
    if "published" in query:
        wanted = query["published"] == "true"
        found = [p for p in found if p.metadata.get("published", False) == wanted]
    return page_of(found, query, view=lambda paper: paper_view(request.graph, paper))


@route("HEAD", "/api/papers", PAPER)
def paper_exists(request):
    doi, title = (request.query.get(key, "").lower() for key in ("doi", "title"))
    for paper in request.graph.of_class("Paper"):
        if doi in map(str.lower, identifiers(paper)) or title == paper.label.lower():
            return Location(f"/api/papers/{paper.id}")
    raise Problem(404, "paper_not_found")


@route("GET", "/api/papers/{id}", PAPER)
def one_paper(request, id):
    return paper_view(request.graph, request.thing(id, of_class="Paper"))


def check_metadata(request, body, other_papers):
    rules.check_label(body["title"], "title")
    for author in body.get("authors", []):
        check_fields(author, {"name": str}, {"id": str, "identifiers": dict, "homepage": str})
        rules.check_label(author["name"], "authors")
    given = body.get("identifiers", {})
    check_fields(given, optional=dict.fromkeys(("doi", "isbn", "issn", "open_alex"), list))
    for doi in given.get("doi", []):
        rules.check_doi(doi)
    publication = body.get("publication_info", {})
    dated = {"published_year": int, "published_month": int}
    check_fields(publication, optional=dated | {"published_in": str, "url": str})
    if publication.get("published_month") not in (None, *range(1, 13)):
        raise rules.field_error("publication_info/published_month", "Not a month.")
    if publication.get("url") is not None:
        rules.check_literal(publication["url"], "xsd:anyURI")
    for paper in other_papers:
        same_id = any(set(values) & set(identifiers(paper, key)) for key, values in given.items())
        if same_id or paper.label.lower() == body["title"].lower():
            raise Problem(
                400, "paper_already_exists", "Paper already exists.", paper_title=body["title"]
            )


def store_metadata(request, id, body):
    graph = request.graph
    kept = {key: body[key] for key in ("authors", "identifiers", "publication_info") if key in body}
    graph.things[id].metadata |= kept
    for predicate, key in (("P29", "published_year"), ("P28", "published_month")):
        if (number := body.get("publication_info", {}).get(key)) is not None:
            for statement in graph.outgoing(id, predicate):
                graph.remove_statement(statement.id)
            literal = graph.add_literal(str(number), "xsd:integer", request.user)
            graph.add_statement(id, predicate, literal, request.user)


@route("POST", "/api/papers", PAPER)
def create_paper(request):
    body, graph = request.body, request.graph
    check_fields(body, REQUIRED, OPTIONAL | {"contents": dict})
    if len(body["research_fields"]) != 1:
        raise Problem(400, "only_one_research_field_allowed", "One research field is needed.")
    field = request.thing(body["research_fields"][0], of_class="ResearchField")
    check_metadata(request, body, graph.of_class("Paper"))
    contents = body.get("contents", {"contributions": []})
    check_fields(contents, {"contributions": list}, DEFINITIONS)
    check_contents(request, contents, contents["contributions"])
    method = body.get("extraction_method", "UNKNOWN")
    id = graph.add_resource(body["title"], ["Paper"], request.user, extraction_method=method)
    graph.add_statement(id, "P30", field.id, request.user)
    store_metadata(request, id, body)
    writer = ContentWriter(request, contents, method)
    for contribution in contents["contributions"]:
        writer.write(id, contribution)
    return Location(f"/api/papers/{id}")


@route("PUT", "/api/papers/{id}", PAPER)
def update_paper(request, id):
    check_fields(request.body, optional=REQUIRED | OPTIONAL)
    paper = request.thing(id, of_class="Paper")
    check_modifiable(paper)
    body = {"title": paper.label} | request.body
    check_metadata(request, body, [p for p in request.graph.of_class("Paper") if p is not paper])
    paper.label = body["title"]
    store_metadata(request, id, body)
    return Location(f"/api/papers/{id}")


@route("DELETE", "/api/papers/{id}", PAPER)
def delete_paper(request, id):
    """With all contributions, whoever made them, and without the nodes below those."""
    check_owner(request, request.thing(id, of_class="Paper"))
    for contribution in request.graph.objects(id, "P31", "Contribution"):
        request.graph.remove_resource(contribution.id)
    request.graph.remove_resource(id)


@route("GET", "/api/contributions/{id}", CONTRIBUTION)
def one_contribution(request, id):
    thing, properties = request.thing(id, of_class="Contribution"), {}
    for statement in request.graph.outgoing(id):
        properties.setdefault(statement.predicate, []).append(statement.object)
    return {"id": id, "label": thing.label, "created_by": thing.created_by} | {
        "properties": properties
    }


@route("POST", "/api/papers/{id}/contributions", CONTRIBUTION)
def create_contribution(request, id):
    body = request.body
    check_fields(body, {"contribution": dict}, DEFINITIONS | {"extraction_method": str})
    paper = request.thing(id, of_class="Paper")
    if not paper.modifiable or paper.metadata.get("published"):
        raise Problem(403, "paper_not_modifiable", f'Paper "{id}" is not modifiable.')
    check_contents(request, body, [body["contribution"]])
    writer = ContentWriter(request, body, body.get("extraction_method", "UNKNOWN"))
    return Location(f"/api/contributions/{writer.write(id, body['contribution'])}")


def triples(subject, statements):
    if not statements:
        raise Problem(400, "empty_contribution", "Statements must not be empty.")
    for predicate, objects in statements.items():
        if not objects:
            raise Problem(400, "empty_contribution", "Statements must not be empty.")
        for item in objects:
            check_fields(item, {"id": str}, {"statements": dict})
            yield subject, predicate, item["id"]
            if "statements" in item:
                yield from triples(item["id"], item["statements"])


def check_contents(request, contents, contributions):
    resources, literals = contents.get("resources", {}), contents.get("literals", {})
    if resources.keys() & literals.keys():
        raise Problem(400, "duplicate_temp_ids", "Temporary ids must be unique.")
    if not all(id.startswith("#") for id in resources | literals):
        raise Problem(400, "invalid_temp_id", 'Temporary ids start with "#".')
    for resource in resources.values():
        check_fields(resource, {"label": str}, {"classes": list})
        rules.check_label(resource["label"])
        for id in resource.get("classes", []):
            request.thing(id, "class")
    for literal in literals.values():
        check_fields(literal, {"label": str}, {"data_type": str})
        rules.check_literal(literal["label"], literal.get("data_type", "xsd:string"))
    for contribution in contributions:
        check_fields(contribution, {"label": str, "statements": dict}, {"classes": list})
        rules.check_label(contribution["label"])
        for subject, predicate, object in triples(None, contribution["statements"]):
            request.thing(predicate, "predicate")
            if subject in literals:
                raise Problem(400, "invalid_statement_subject", "A literal is no subject.")
            if object.startswith("#") and object not in resources | literals:
                raise Problem(400, "thing_not_defined", f'"{object}" is not defined.')
            if not object.startswith("#") and object not in request.graph.things:
                raise Problem(404, "thing_not_found", f'"{object}" not found.')


class ContentWriter:
    """Writes a node or statement at a time, without a transaction."""

    def __init__(self, request, contents, method):
        self.request, self.contents, self.method = request, contents, method
        self.real_ids, self.writes = {}, 0

    def step(self, write, *arguments, **more):
        if self.writes == self.request.crash_after:
            raise Problem(500, "internal_server_error", "Failed halfway.")
        self.writes += 1
        return write(*arguments, self.request.user, **more)

    def resource(self, label, classes):
        add = self.request.graph.add_resource
        return self.step(add, label, classes, extraction_method=self.method)

    def write(self, paper_id, contribution):
        graph, ids = self.request.graph, self.real_ids
        id = self.resource(contribution["label"], ["Contribution"])
        self.step(graph.add_statement, paper_id, "P31", id)
        statements = list(triples(id, contribution["statements"]))
        referenced = {object for _, _, object in statements} - ids.keys()
        for key, resource in self.contents.get("resources", {}).items():
            if key in referenced:
                ids[key] = self.resource(resource["label"], resource.get("classes", []))
        for key, literal in self.contents.get("literals", {}).items():
            if key in referenced:
                datatype = literal.get("data_type", "xsd:string")
                ids[key] = self.step(graph.add_literal, literal["label"], datatype)
        for triple in statements:
            self.step(graph.add_statement, *(ids.get(part, part) for part in triple))
        return id
