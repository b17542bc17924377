"""JSON as the commands write it: scores are numbers, where Pydantic would make them strings."""

import json
from dataclasses import is_dataclass

from fastapi import Response

from kg.ontology.records import json_number


def json_answer(content: object) -> Response:
    return Response(json.dumps(content, default=_plain), media_type="application/json")


def _plain(value: object) -> object:
    return vars(value) if is_dataclass(value) else json_number(value)
