"""Which steps give the same output for the same input, and all else that shapes it."""

import re

from orchestrator.engine.expressions import fingerprint
from orchestrator.ledger.batches import BatchTerms
from schemas.diligence.method import build
from schemas.role import Role
from schemas.settings import Settings
from schemas.settings.git import GitSettings
from schemas.settings.models import ModelSettings
from schemas.step import PlannedStep
from workers.tools.registry import BUILT_IN, BUILT_IN_SUPPORT

_SETTINGS = {*ModelSettings.model_fields, *GitSettings.model_fields}
_OPTIONS = {"models", "fallback_models", "model_terms", "language"}
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def _is_repeatable_tool(name: str) -> bool:
    return name in BUILT_IN and BUILT_IN[name].is_repeatable


def _is_repeatable_role(role: Role) -> bool:
    """Code of other packages may change unseen, and people's examples do."""
    has_own_support = role.support is None or role.support in BUILT_IN_SUPPORT
    return has_own_support and not role.learn_from_people and all(map(_is_repeatable_tool, role.tools))


def _names_a_ref(step: PlannedStep) -> bool:
    """A flow may write a branch where a commit belongs, and a branch moves."""
    repository = (step.input or {}).get("repository")
    return isinstance(repository, dict) and not _COMMIT.fullmatch(str(repository.get("commit")))


class ReuseKeys:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.model_dump_json(include=_SETTINGS)  # keys come out as asterisks

    def __call__(self, terms: BatchTerms, step: PlannedStep) -> str | None:
        action = step.action
        role = terms.flow.roles[action.name] if action.kind == "role" else None
        if not (_is_repeatable_role(role) if role else _is_repeatable_tool(action.name)):
            return None
        if _names_a_ref(step):
            return None
        options = terms.options.model_dump(include=_OPTIONS)
        return fingerprint([build(), self._settings, options, role, action, step.input])[:24]
