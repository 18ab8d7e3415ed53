"""Checking requests against the OpenAPI and GraphQL schemas that GitHub publishes."""

import json
import re
from pathlib import Path

import graphql
import jsonschema
import pytest
from graphql.execution.values import get_variable_values

FOLDER = Path(__file__).parents[2] / ".tools/github-schemas"


def load_schemas():
    if not (FOLDER / "schema.graphql").exists():
        pytest.skip("GitHub's schemas are absent; .ci/github-schemas fetches them")
    rest = json.loads((FOLDER / "api.github.com.json").read_bytes())
    return rest, graphql.build_schema(
        (FOLDER / "schema.graphql").read_text("utf-8"), assume_valid=True, no_location=True
    )


def check_requests(requests, schemas):
    """The names of the operations that the requests use. An invalid request raises."""
    rest, graph = schemas
    return {_graphql(one.body, graph) if one.path == "/graphql" else _rest(one, rest) for one in requests}


def _graphql(body, schema):
    document = graphql.parse(body["query"])
    assert graphql.validate(schema, document) == []
    (operation,) = document.definitions
    assert not isinstance(get_variable_values(schema, operation.variable_definitions or (), body["variables"]), list)
    return operation.selection_set.selections[0].name.value


def _rest(request, description):
    (operation,) = (
        operations[request.verb.lower()]
        for template, operations in description["paths"].items()
        if request.verb.lower() in operations and re.fullmatch(_pattern(template), request.path)
    )
    shared = description["components"]["parameters"]
    parameters = [shared[one["$ref"].rpartition("/")[2]] if "$ref" in one else one for one in operation["parameters"]]
    assert set(request.query) <= {parameter["name"] for parameter in parameters if parameter["in"] == "query"}
    if request.body is not None:
        schema = _closed(operation["requestBody"]["content"]["application/json"]["schema"])
        jsonschema.Draft4Validator(schema).validate(request.body)
    return operation["operationId"]


def _pattern(template):
    numbered = re.sub(r"\{\w+_(number|id)\}", "[0-9]+", template.replace("{ref}", ".+"))
    return re.sub(r"\{[\w-]+\}", "[^/]+", numbered)


def _closed(schema):
    """The published schemas let unknown keys through, and so would let a misspelt one."""
    if not isinstance(schema, dict):
        return schema
    return {key: _closed(value) for key, value in schema.items()} | (
        {"additionalProperties": False} if "properties" in schema else {}
    )
