import pytest
from pydantic import ValidationError

from schemas.errors import UsageError
from schemas.shapes import model_of


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("int", 3, "three"),
        ("float", 0.5, float("nan")),
        ("str?", None, 3),
        (["bool"], [True], True),
        ({"one_of": ["a", "b"]}, "a", "c"),
        ({"one_of": ["a"], "type": "str?"}, None, "c"),
        ({"type": "int", "min": 1, "max": 5}, 5, 6),
        ({"type": ["str"], "max": 1}, ["a"], ["a", "b"]),
        ({"type": "str", "name": "str"}, {"type": "a", "name": "b"}, "a"),
        ({"type": "str", "format": "str"}, {"type": "a", "format": "b"}, "a"),
        ({"type": "int", "min": 2, "max": 2}, 2, 3),
        ("schemas.texts:Note", {"statement": "a", "quote": "b"}, {"statement": "a"}),
    ],
)
def test_fields(kind, right, wrong):
    model = model_of({"field": kind}, "test")
    assert model(field=right, undeclared=1).model_dump() == {"field": right}
    with pytest.raises(ValidationError):
        model(field=wrong)


@pytest.mark.parametrize(
    ("kind", "pointer"),
    [
        ({"enum": ["a", "b"]}, "For `enum`, write `one_of`"),
        ({"type": "str", "maxLength": 9}, "For `maxLength`, write `max`"),
        ([{"type": "integer", "minimum": 1}], "For `minimum`, write `min`"),
        ({"type": "array", "items": "str"}, r"such as \[str\]"),
        ({"type": "boolean"}, r"Use bool\.$"),
    ],
)
def test_json_schema_is_pointed_to_our_words(kind, pointer):
    with pytest.raises(UsageError, match=pointer):
        model_of({"field": kind}, "test")


def test_defaults():
    assert model_of({"a": "str?", "b": {"type": "int", "default": 8}}, "test")().model_dump() == {
        "a": None,
        "b": 8,
    }


@pytest.mark.parametrize(
    "shape",
    [
        "os:PathLike",
        "schemas.nothing:Here",
        {"a": "string"},
        {"a": []},
        {"a": None},
        {"a b": "str"},
        {"copy": "str"},
        {"a": {"one_of": [True, False]}},
        {"a": {"type": "int", "max": "many"}},
        {"a": {"type": "bool", "max": 1}},
        {"a": {"type": "float", "min": 0.5, "max": 0.25}},
        {"a": {"type": ["str"], "min": 2, "max": 1}},
        {"a": {"type": "str", "max": 2.5}},
        {"a": {"type": "str", "max": -1}},
        {"a": {"type": "int", "default": "many"}},
    ],
)
def test_a_wrong_shape_is_refused(shape):
    with pytest.raises(UsageError):
        model_of(shape, "test")
