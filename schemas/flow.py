"""A flow: a tree of constructs over roles and tools. Text in `with`, `when` and `map` is an expression."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    Tag,
    model_validator,
)

from schemas.role import Role
from schemas.shapes import Shape

FLOW_FORMAT = 1

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class Construct(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)

    id: Name | None = None  # later expressions read the construct's value under this name
    when: str | None = None  # when false, the construct is skipped and its value is null


class Step(Construct):
    id: Name
    role: Name | None = None
    tool: str | None = None
    inputs: dict[str, Any] = Field({}, alias="with")
    on_failure: Literal["fail", "continue"] = "fail"  # "continue" gives a failed step the value null
    stand_in: str | None = None  # if it fails, the last output stored under this same value stands in
    # For tools. A role's file has its own.
    queue: str = "tools"
    retries: NonNegativeInt = 3
    time_limit_seconds: PositiveFloat = 300

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        if (self.role is None) == (self.tool is None):
            raise ValueError("a step needs either `role` or `tool`")
        return self


class Sequence(Construct):
    """Its value is that of its last construct."""

    steps: list["Node"] = Field(min_length=1)


class Parallel(Construct):
    """Its value is the list of its branches' values."""

    parallel: list["Node"] = Field(min_length=1)


class Map(Construct):
    """Runs `do` once for each item, side by side. Its value is the list of their values."""

    map: str
    item: Name = Field("item", alias="as")
    do: "Node"
    max_items: PositiveInt = 200
    typical_items: PositiveInt = 5  # for estimates


def _kind_of(node: Any) -> str:
    keys = node.keys() if isinstance(node, dict) else getattr(type(node), "model_fields", ())
    return next((key for key in ("steps", "parallel", "map") if key in keys), "step")


Node = Annotated[
    Annotated[Step, Tag("step")]
    | Annotated[Sequence, Tag("steps")]
    | Annotated[Parallel, Tag("parallel")]
    | Annotated[Map, Tag("map")],
    Discriminator(_kind_of),
]


class Flow(BaseModel):
    """With its roles in it, this is all that a worker needs. Every batch stores its own copy."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FLOW_FORMAT
    name: str
    description: str = ""
    input: Shape
    steps: list[Node] = Field(min_length=1)
    output: Any = None  # by default, the value of the last construct
    digest: Any = None  # a small value that lists of runs show
    same_as: str | None = None  # runs of a batch for which this is equal, and not null, are done once
    roles: dict[str, Role] = {}
