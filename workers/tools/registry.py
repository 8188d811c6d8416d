"""The tools and support modules that flows may name. Each is imported when it is first used."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import entry_points
from types import ModuleType
from typing import TYPE_CHECKING, Any, get_type_hints

from pydantic import BaseModel

from schemas.errors import PermanentError
from schemas.messages import message
from schemas.settings import Settings
from workers.context import ToolContext

if TYPE_CHECKING:
    from workers.tools.mcp_servers import McpTool

TOOL_ENTRY_POINTS = "repovet.tools"
ACTION_ENTRY_POINTS = "repovet.actions"  # tools with side effects
SUPPORT_ENTRY_POINTS = "repovet.support"


@dataclass(frozen=True)
class Tool:
    reference: str  # module:function
    # In a child process, which can be killed. Only tools that keep their own deadline run on a thread.
    is_isolated: bool = True
    is_pure: bool = False  # the same input always gives the same output, with no network
    builds_on_earlier: bool = False  # it gets `ToolContext.earlier`
    has_side_effects: bool = False
    fixed: tuple[str, ...] = ()  # the parameters that no model may choose

    @property
    def is_repeatable(self) -> bool:
        """Its input decides its output. The `repository` of a built-in tool names one commit."""
        return self.is_pure or "repository" in self.fixed

    @cached_property
    def function(self) -> Callable[[Any, ToolContext], BaseModel]:
        module, _, name = self.reference.partition(":")
        function: Callable[[Any, ToolContext], BaseModel] = getattr(importlib.import_module(module), name)
        return function

    @cached_property
    def input(self) -> type[BaseModel]:
        first: type[BaseModel] = next(iter(get_type_hints(self.function).values()))
        return first

    @cached_property
    def output(self) -> type[BaseModel]:
        returned: type[BaseModel] = get_type_hints(self.function)["return"]
        return returned

    def describe(self, context: ToolContext) -> tuple[str, dict[str, Any]]:
        """What it does, and the JSON Schema of its parameters."""
        return self._description

    @cached_property
    def _description(self) -> tuple[str, dict[str, Any]]:
        return inspect.getdoc(self.function) or "", self.input.model_json_schema()

    def call(self, given: Any, context: ToolContext) -> Any:
        return self.function(self.input.model_validate(given), context).model_dump(mode="json")


BUILT_IN = {
    "snapshot": Tool("workers.collectors.snapshot:snapshot", builds_on_earlier=True, fixed=("request",)),
    "forge": Tool("workers.collectors.forges.collect:forge", is_isolated=False, fixed=("request",)),
    "advisories": Tool(
        "workers.collectors.advisories.collect:advisories", is_isolated=False, fixed=("request",)
    ),
    "evidence": Tool("workers.tools.judging:evidence", is_isolated=False, is_pure=True),
    "render": Tool("workers.tools.judging:render", is_isolated=False, is_pure=True),
    "pin_repository": Tool("workers.tools.reading.pinning:pin_repository", fixed=("request",)),
    "list_files": Tool("workers.tools.reading.browsing:list_files", fixed=("repository",)),
    "search_code": Tool("workers.tools.reading.browsing:search_code", fixed=("repository",)),
    "read_file": Tool("workers.tools.reading.browsing:read_file", fixed=("repository",)),
    "find_passages": Tool("workers.tools.reading.searching:find_passages", fixed=("repository",)),
    "find_name": Tool("workers.tools.reading.searching:find_name", fixed=("repository",)),
    "map_tree": Tool("workers.tools.reading.searching:map_tree", fixed=("repository",)),
    "build_search_index": Tool("workers.tools.reading.searching:build_search_index", fixed=("repository",)),
    "find_leads": Tool("workers.tools.reading.searching:find_leads", fixed=("repository",)),
    "check_sentences": Tool("workers.tools.reading.citations:check_sentences", fixed=("repository",)),
    "plan_reading": Tool("workers.tools.reviewing:plan_reading", fixed=("repository",)),
    "shortlist_findings": Tool("workers.tools.reviewing:shortlist_findings", fixed=("repository",)),
    "check_citations": Tool("workers.tools.reading.citations:check_citations", fixed=("repository",)),
    "map_modules": Tool("workers.tools.reading.modules:map_modules", fixed=("repository",)),
    "split_text": Tool("workers.tools.texts:split_text", is_isolated=False, is_pure=True),
    "check_quotes": Tool("workers.tools.texts:check_quotes", is_isolated=False, is_pure=True),
}
BUILT_IN_SUPPORT = (
    *("recon", "health", "requirement_check", "file_review", "further_review", "verifier", "code_review"),
    *("risk_analyst", "auditor"),
)


def find_tool(name: str, settings: Settings | None = None) -> "Tool | McpTool":
    if name in BUILT_IN:
        return BUILT_IN[name]
    if settings and name in settings.tools:
        from workers.tools.mcp_servers import McpTool

        return McpTool(name, settings.tools[name])
    return _installed(name)


def load_built_in() -> None:
    """Import what runs on threads now, so that the first steps do not queue behind the imports."""
    importlib.import_module("workers.agent.loop")
    for tool in BUILT_IN.values():
        if not tool.is_isolated:
            tool.function  # noqa: B018
    for name in BUILT_IN_SUPPORT:
        find_support(name)


@cache
def _installed(name: str) -> Tool:
    for group in (ACTION_ENTRY_POINTS, TOOL_ENTRY_POINTS):
        for entry in entry_points(group=group, name=name):
            return Tool(entry.value, has_side_effects=group == ACTION_ENTRY_POINTS)
    raise PermanentError(
        message(
            "There is no tool '{name}' here. Install the package that provides it, "
            "or add [tools.{name}] to the settings.",
            name=name,
        )
    )


@cache
def find_support(name: str) -> ModuleType:
    if name in BUILT_IN_SUPPORT:
        return importlib.import_module(f"workers.roles.{name}")
    for entry in entry_points(group=SUPPORT_ENTRY_POINTS, name=name):
        return importlib.import_module(entry.module)
    raise PermanentError(
        message(
            "This worker has no support module '{name}'. Install the package that provides it.", name=name
        )
    )
