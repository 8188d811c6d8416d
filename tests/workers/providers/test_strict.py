from typing import Any

import jsonschema
import pytest
from pydantic import BaseModel, create_model

from tests.support.model_wire import minimal_instance
from workers.providers.strict import ANTHROPIC, OPENAI, strict_schema


class Node(BaseModel):
    children: list["Node"]


@pytest.mark.parametrize("dialect", [OPENAI, ANTHROPIC])
def test_the_strict_schema_requires_every_field_and_keeps_the_scale(dialect, review):
    schema = strict_schema(review.model_json_schema(), dialect)
    valid = jsonschema.Draft202012Validator(schema).is_valid
    answer = minimal_instance(schema)
    assert list(answer["main"]) == ["title", "line", "level"]
    assert valid(answer)
    assert not valid(answer | {"score": 6})
    assert not valid(answer | {"extra": 1})
    assert schema["properties"]["main"] == {"$ref": "#/$defs/Finding"}


@pytest.mark.parametrize("kind", [dict[str, int], Any, list[Any], tuple[int, str]])
def test_open_shapes_cannot_be_enforced(kind):
    assert strict_schema(create_model("Open", value=(kind, ...)).model_json_schema(), OPENAI) is None


def test_recursion_and_many_unions_are_beyond_anthropic_only():
    wide = create_model("Wide", **{f"field_{number}": (int | None, None) for number in range(17)})
    for schema in (Node.model_json_schema(), wide.model_json_schema()):
        assert strict_schema(schema, OPENAI)["type"] == "object"
        assert strict_schema(schema, ANTHROPIC) is None
