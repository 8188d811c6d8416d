"""Holds the GitHub test server and its callers to GitHub's published schemas."""

import json
import re
from functools import cache

import graphql
from jsonschema import Draft4Validator

# Documented by GitHub, but cut from the copy of its specification that the tests use.
_BEYOND_THE_SPECIFICATION = re.compile(r"/users/[^/]+/repos|.*/private-vulnerability-reporting")
_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


@cache
def github_contract(folder):
    return GitHubContract(folder)


class GitHubContract:
    def __init__(self, folder):
        self.schema = graphql.build_schema((folder / "github.graphql").read_text("utf-8"), assume_valid=True)
        self.rest = json.loads((folder / "github-rest.openapi.json").read_bytes())

    def execute(self, query, variables, root):
        """The reply, and the points that GitHub would charge for it."""
        document = graphql.parse(query)
        assert not (errors := graphql.validate(self.schema, document)), errors
        result = graphql.execute_sync(self.schema, document, root, variable_values=variables)
        assert not result.errors, result.errors
        operation, *fragments = document.definitions
        count = _connections(operation, {each.name.value: each for each in fragments}, variables)
        return result.data, max(1, int(count / 100 + 0.5))

    def checked(self, path, query, body):
        """`body` with the required fields that no test cares about, after checking it and the request."""
        if _BEYOND_THE_SPECIFICATION.fullmatch(path):
            return body
        [operation] = [
            item["get"]
            for template, item in self.rest["paths"].items()
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
        ]
        parameters = {each["name"]: each["schema"] for each in map(self._resolved, operation["parameters"])}
        for name, value in query.items():
            Draft4Validator(parameters[name]).validate(int(value) if value.isdigit() else value)
        return self._completed(body, operation["responses"]["200"]["content"]["application/json"]["schema"])

    def _resolved(self, schema):
        if "$ref" not in schema:
            return schema
        _, _, section, name = schema["$ref"].split("/")
        return self._resolved(self.rest["components"][section][name])

    def _completed(self, value, schema):
        schema = self._resolved(schema)
        if value is None:
            assert schema.get("nullable"), f"null is not allowed: {schema}"
            return None
        if choices := schema.get("oneOf") or schema.get("allOf"):
            return self._completed(value, choices[-1])
        shallow = {key: schema[key] for key in ("type", "enum", "maxItems") if key in schema}
        Draft4Validator(shallow).validate(value)
        if isinstance(value, list):
            return [self._completed(item, schema["items"]) for item in value]
        if isinstance(value, dict):
            given = {key: self._completed(item, schema["properties"][key]) for key, item in value.items()}
            return self._blank(schema | {"nullable": False}) | given
        return value

    def _blank(self, schema):
        schema = self._resolved(schema)
        if schema.get("nullable"):
            return None
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("type") == "object":
            return {key: self._blank(schema["properties"].get(key, {})) for key in schema.get("required", [])}
        return _BLANKS.get(schema.get("type"))


def _connections(node, fragments, variables):
    """Each connection counts once for every possible parent."""
    if isinstance(node, graphql.FragmentSpreadNode):
        node = fragments[node.name.value]
    selections = node.selection_set.selections if node.selection_set else []
    inner = sum(_connections(each, fragments, variables) for each in selections)
    for argument in getattr(node, "arguments", None) or []:
        if argument.name.value in ("first", "last"):
            return 1 + graphql.value_from_ast_untyped(argument.value, variables) * inner
    return inner
