"""Cut a Pydantic schema down to what a provider can enforce. Replies are validated against the whole."""

from dataclasses import dataclass, field

from workers.providers.provider import Json

_COMMON = frozenset({"type", "description", "enum", "const"})
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
# Local servers turn a length into that many grammar rules, and refuse the grammar from here on.
_LONGEST_BOUND = 2000
_LONGEST_RANGE_AS_ENUM = 20


@dataclass(frozen=True)
class Dialect:
    bounds: frozenset[str]
    recursion: bool
    max_unions: int
    max_depth: int


_RANGES = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_LENGTHS = ("minItems", "maxItems", "minLength", "maxLength")
OPENAI = Dialect(frozenset(_RANGES + _LENGTHS), recursion=True, max_unions=5000, max_depth=10)
ANTHROPIC = Dialect(frozenset(), recursion=False, max_unions=16, max_depth=100)


class _UnenforceableError(Exception):
    pass


def strict_schema(schema: Json, dialect: Dialect) -> Json | None:
    """Every object closed and every field required. None if the shape cannot be said in this dialect."""
    walk = _Walk(dialect, schema.get("$defs", {}))
    try:
        root = walk.adapt(walk.definitions[_name(schema)] if "$ref" in schema else schema, ())
    except _UnenforceableError:
        return None
    if root.get("type") != "object" or walk.unions > dialect.max_unions:
        return None
    title = {"title": schema["title"]} if "title" in schema else {}
    return title | root | ({"$defs": walk.adapted} if walk.adapted else {})


def _name(reference: Json) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


@dataclass
class _Walk:
    dialect: Dialect
    definitions: Json
    adapted: Json = field(default_factory=dict)
    unions: int = 0

    def adapt(self, node: Json, within: tuple[str, ...], depth: int = 0) -> Json:
        if "$ref" in node:
            return self._reference(node, within, depth)
        kept = {key: value for key, value in node.items() if self._keeps(key, value)}
        if variants := node.get("anyOf") or node.get("oneOf"):
            self.unions += 1
            return kept | {"anyOf": [self.adapt(variant, within, depth) for variant in variants]}
        if node.get("type") == "object":
            if (
                node.get("additionalProperties")
                or "properties" not in node
                or depth >= self.dialect.max_depth
            ):
                raise _UnenforceableError
            fields = {name: self.adapt(each, within, depth + 1) for name, each in node["properties"].items()}
            return kept | {"properties": fields, "required": list(fields), "additionalProperties": False}
        if node.get("type") == "array":
            return kept | {"items": self.adapt(node.get("items", {}), within, depth)}
        if not kept.keys() & {"type", "enum", "const"}:
            raise _UnenforceableError
        if node.get("type") == "integer" and {"minimum", "maximum"} <= node.keys() - kept.keys():
            low, high = int(node["minimum"]), int(node["maximum"])
            if high - low < _LONGEST_RANGE_AS_ENUM:
                return {"enum": list(range(low, high + 1))} | kept
        return kept

    def _reference(self, node: Json, within: tuple[str, ...], depth: int) -> Json:
        name = _name(node)
        if name not in within:
            self.adapted[name] = self.adapt(self.definitions[name], (*within, name), depth)
        elif not self.dialect.recursion:
            raise _UnenforceableError
        return {"$ref": node["$ref"]}

    def _keeps(self, key: str, value: object) -> bool:
        if key in _LENGTHS and isinstance(value, int) and value >= _LONGEST_BOUND:
            return False
        if key == "format":
            return value in _FORMATS
        return key in _COMMON or key in self.dialect.bounds or (key, value) == ("minItems", 1)
