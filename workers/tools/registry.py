"""The tools and support modules that flows may name. Each is imported when it is first used."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any, get_type_hints

from pydantic import BaseModel

from schemas.errors import PermanentError
from workers.context import ToolContext

TOOL_ENTRY_POINTS = "repovet.tools"
SUPPORT_ENTRY_POINTS = "repovet.support"


@dataclass(frozen=True)
class Tool:
    reference: str  # module:function
    # In a child process, which can be killed. Only tools that keep their own deadline run on a thread.
    is_isolated: bool = True
    is_pure: bool = False  # the same input always gives the same output, with no network

    @cached_property
    def function(self) -> Callable[[Any, ToolContext], BaseModel]:
        module, _, name = self.reference.partition(":")
        function: Callable[[Any, ToolContext], BaseModel] = getattr(importlib.import_module(module), name)
        return function

    @cached_property
    def input(self) -> type[BaseModel]:
        first: type[BaseModel] = next(iter(get_type_hints(self.function).values()))
        return first

    def call(self, given: Any, context: ToolContext) -> Any:
        return self.function(self.input.model_validate(given), context).model_dump(mode="json")


BUILT_IN = {
    "snapshot": Tool("workers.tools.snapshot:snapshot"),
    "forge": Tool("workers.tools.forges.collect:forge", is_isolated=False),
    "advisories": Tool("workers.tools.advisories.collect:advisories", is_isolated=False),
    "evidence": Tool("workers.tools.evidence:evidence", is_isolated=False, is_pure=True),
    "render": Tool("workers.tools.render:render", is_isolated=False, is_pure=True),
}
BUILT_IN_SUPPORT = ("recon", "file_review", "code_review", "health", "risk_analyst")


@cache
def find_tool(name: str) -> Tool:
    if name in BUILT_IN:
        return BUILT_IN[name]
    for entry in entry_points(group=TOOL_ENTRY_POINTS, name=name):
        return Tool(entry.value)
    raise PermanentError(f"This worker has no tool {name!r}. Install the package that provides it.")


@cache
def find_support(name: str) -> ModuleType:
    if name in BUILT_IN_SUPPORT:
        return importlib.import_module(f"workers.tools.roles.{name}")
    for entry in entry_points(group=SUPPORT_ENTRY_POINTS, name=name):
        return importlib.import_module(entry.module)
    raise PermanentError(f"This worker has no support module {name!r}. Install the package that provides it.")
