"""Resources, literals and statements. As in ORKG, anyone may edit what anyone else entered."""

from dataclasses import replace

from tests.loaders.orkg.standin import rules
from tests.loaders.orkg.standin.routing import Location, check_modifiable, check_owner, route
from tests.loaders.orkg.standin.rules import Problem, check_fields, page_of

TRIPLE = {"subject_id": str, "predicate_id": str, "object_id": str}


@route("GET", "/api/user")
def current_user(request):
    if not request.user:
        raise Problem(401, "unauthorized")
    return {"id": request.user}


@route("GET", "/api/(resource|literal|predicate|class)e?s/{id}")
def one_thing(request, kind, id):
    return request.graph.view(request.thing(id, kind))


@route("GET", "/api/(resource|literal)s")
def search(request, kind):
    query = request.query
    found = [thing for thing in request.graph.things.values() if thing.kind == kind]
    if kind == "resource":
        if "include" in query:
            found = [t for t in found if set(query["include"].split(",")) <= set(t.classes)]
        for name in {"created_by", "uri"} & query.keys():
            found = [t for t in found if getattr(t, name) == query[name]]
    if "q" in query:
        found = [t for t in found if rules.label_matches(t.label, query["q"], query)]
    if query["sort"][:1] != ["created_at,asc"]:
        found.reverse()
    return page_of(found, query, view=request.graph.view)


def check_classes(request, classes):
    for id in classes:
        if getattr(request.graph.things.get(id), "kind", None) != "class":
            raise Problem(400, "invalid_class_collection", f'Unknown class "{id}".')


@route("POST", "/api/resources")
def create_resource(request):
    body, graph = request.body, request.graph
    optional = {"classes": list, "extraction_method": str, "id": str, "uri": str}
    check_fields(body, {"label": str}, optional)
    rules.check_label(body["label"])
    check_classes(request, body.get("classes", []))
    if "id" in body and not rules.ID.fullmatch(body["id"]):
        raise rules.field_error("id", "Not a valid id.")
    uri_in_use = "uri" in body and any(t.uri == body["uri"] for t in graph.things.values())
    if body.get("id") in graph.things or uri_in_use:
        raise Problem(400, "thing_already_exists", "The id or URI is in use.")
    more = {key: body[key] for key in ("id", "uri", "extraction_method") if key in body}
    id = graph.add_resource(body["label"], body.get("classes", []), request.user, **more)
    return Location(f"/api/resources/{id}")


@route("PUT", "/api/resources/{id}")
def update_resource(request, id):
    body = request.body
    check_fields(body, optional={"label": str, "classes": list, "extraction_method": str})
    thing = request.thing(id)
    check_modifiable(thing)
    rules.check_label(body.get("label", thing.label))
    check_classes(request, body.get("classes", []))
    method = body.get("extraction_method", thing.extraction_method)
    if thing.extraction_method.startswith("AI_") and not method.startswith("AI_"):
        raise Problem(403, "invalid_extraction_method_change")
    thing.label, thing.extraction_method = body.get("label", thing.label), method
    thing.classes = tuple(body.get("classes", thing.classes))
    return Location(f"/api/resources/{id}")


@route("DELETE", "/api/resources/{id}")
def delete_resource(request, id):
    thing = request.thing(id)
    check_modifiable(thing)
    if request.graph.incoming(id):
        raise Problem(403, "resource_in_use", f'"{id}" is used in at least one statement.')
    check_owner(request, thing)
    request.graph.remove_resource(id)


@route("POST", "/api/literals")
def create_literal(request):
    check_fields(request.body, {"label": str}, {"datatype": str})
    label, datatype = request.body["label"], request.body.get("datatype", "xsd:string")
    rules.check_literal(label, datatype)
    return Location(f"/api/literals/{request.graph.add_literal(label, datatype, request.user)}")


@route("PUT", "/api/literals/{id}")
def update_literal(request, id):
    check_fields(request.body, optional={"label": str, "datatype": str})
    thing = request.thing(id, "literal")
    check_modifiable(thing)
    label = request.body.get("label", thing.label)
    datatype = request.body.get("datatype", thing.datatype)
    rules.check_literal(label, datatype)
    thing.label, thing.datatype = label, datatype
    return Location(f"/api/literals/{id}")


@route("GET", "/api/statements")
def find_statements(request):
    graph, query = request.graph, request.query
    if "subject_id" in query:
        found = graph.outgoing(query["subject_id"])
    elif "object_id" in query:
        found = graph.incoming(query["object_id"])
    else:
        found = list(graph.statements.values())
    for key in TRIPLE.keys() & query.keys():
        found = [s for s in found if getattr(s, key.removesuffix("_id")) == query[key]]
    return page_of(found, query, view=graph.statement_view)


def statement_by_id(request, id):
    if id not in request.graph.statements:
        raise Problem(404, "statement_not_found", f'"{id}" not found.')
    return request.graph.statements[id]


@route("GET", "/api/statements/{id}")
def one_statement(request, id):
    return request.graph.statement_view(statement_by_id(request, id))


def check_triple(request, subject, predicate, object):
    parts = (subject, predicate, object)
    kinds = [getattr(request.graph.things.get(id), "kind", None) for id in parts]
    if None in kinds or kinds[0] == "literal" or kinds[1] != "predicate":
        raise Problem(400, "statement_part_not_found", f"Unknown part in {parts}.")


@route("POST", "/api/statements")
def create_statement(request):
    check_fields(request.body, TRIPLE)
    triple = [request.body[key] for key in TRIPLE]
    check_triple(request, *triple)
    return Location(f"/api/statements/{request.graph.add_statement(*triple, request.user)}")


@route("PUT", "/api/statements/{id}")
def update_statement(request, id):
    check_fields(request.body, optional=TRIPLE)
    old = statement_by_id(request, id)
    check_modifiable(old)
    new = replace(old, **{key.removesuffix("_id"): value for key, value in request.body.items()})
    check_triple(request, new.subject, new.predicate, new.object)
    request.graph.remove_statement(id, keep_literal=new.object == old.object)
    request.graph.put_statement(new)
    return Location(f"/api/statements/{id}")


@route("DELETE", "/api/statements/{id}")
def delete_statement(request, id):
    if id in request.graph.statements:
        check_modifiable(request.graph.statements[id])
        request.graph.remove_statement(id)


@route("GET", "/api/things/{id}/subgraph")
def subgraph(request, id):
    graph, hops = request.graph, int(request.query.get("max_hops", 1))
    if not 1 <= hops <= 10:
        raise Problem(400, "invalid_hop_bounds", "Hops go from 1 to 10.")
    if id not in graph.things:
        raise Problem(404, "thing_not_found", f'"{id}" not found.')
    found, level = {}, [id]
    for _ in range(hops):
        statements = {s.id: s for node in level for s in graph.outgoing(node) if s.id not in found}
        found |= statements
        level = [s.object for s in statements.values()]
    return page_of(list(found.values()), request.query, view=graph.statement_view)
