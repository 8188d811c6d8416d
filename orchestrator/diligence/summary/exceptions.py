"""Accepted exceptions: risks that a team has decided to live with, for a stated reason and time."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from orchestrator.diligence.policy.table import rules_by_id
from orchestrator.diligence.summary.openvex import VexStatement, openvex_in, read_statements
from schemas.decoding import decoded_text
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.package_urls import is_package_url, parse_package_url
from schemas.errors import UsageError
from schemas.yaml_text import YamlError, YamlReader, without_line

NOT_ASSESSED = "not_assessed"  # in place of a rule, for a row that has no assessment
MAX_FILE_BYTES = 2**20
MAX_VEX_BYTES = 16 * 2**20  # programs write these, with a statement for each flaw of each release
# With a repeated key, two exceptions have run together.
_YAML = YamlReader(
    key=without_line, value=without_line, refuses_bad_keys=True, max_aliased_characters=16 * MAX_FILE_BYTES
)
_ADVISORY_ID = re.compile(r"(?i:GHSA)-.+|[A-Z]+-.+|[\w-]+-.*\d.*")
_SHAPE = (
    "Each exception has `repository`, `package` or `registry`, `reason`, `expires` (such as 2027-06-30), "
    "and `rules` or `advisories`. It may have `owner`, `approved_by` and `ticket`."
)


def _split_ids(value: object) -> object:
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


def _as_one_text(value: object) -> object:
    """A ticket may be a number, and an approval may list several people."""
    if isinstance(value, list) and all(isinstance(each, str | int) for each in value):
        return ", ".join(map(str, value))
    return str(value) if type(value) is int else value


_Ids = Annotated[list[str], BeforeValidator(_split_ids)]
_Note = Annotated[str | None, BeforeValidator(_as_one_text)]


class Acceptance(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, defer_build=True)

    repository: str | None = Field(None, validation_alias=AliasChoices("repository", "repo"))
    package: str | None = Field(None, validation_alias=AliasChoices("package", "purl"))
    registry: str | None = None  # a private one, for all its packages
    reason: str = Field(min_length=1)
    expires: date = Field(validation_alias=AliasChoices("expires", "expiry", "until"))  # its last day
    rules: _Ids
    advisories: _Ids = []
    owner: _Note = None
    approved_by: _Note = None
    ticket: _Note = None

    @model_validator(mode="before")
    @classmethod
    def _advisories_need_no_rules(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {"rules": []} | fields if fields.get("advisories") else fields

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if sum(map(bool, (self.repository, self.package, self.registry))) != 1:
            raise ValueError("give either `repository` or `package`, or else `registry`")
        if self.registry and self.listed != {NOT_ASSESSED}:
            raise ValueError(f"with `registry`, write `rules: [{NOT_ASSESSED}]`")
        return self

    @field_validator("repository", "package")
    @classmethod
    def _drop_login(cls, text: str | None) -> str | None:
        return text and re.sub(r"(?<=://)[^/]*@", "", text, count=1)

    @field_validator("registry")
    @classmethod
    def _host_alone(cls, text: str | None) -> str | None:
        """As rows have it. This drops a login too."""
        return urlsplit(text).hostname if text and "://" in text else text and text.lower()

    @field_validator("package")
    @classmethod
    def _is_a_package_url(cls, text: str | None) -> str | None:
        """A bare name could be that of a package in any registry."""
        with suppress(ValueError):
            if not text or (is_package_url(text) and parse_package_url(text)):
                return text
        raise ValueError("write a package URL, such as pkg:npm/request or pkg:npm/request@2.88.2")

    @field_validator("expires", mode="before")
    @classmethod
    def _year_first(cls, value: object) -> object:
        """01/02/2027 is two different days, and Pydantic would read a bare number as seconds."""
        found = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?", str(value).strip())
        if not found:
            raise ValueError("write the date year first")
        return date(*map(int, found.groups()))

    @property
    def subject(self) -> str:
        return self.package or self.repository or self.registry or ""

    @property
    def listed(self) -> set[str]:
        """Its rules and advisories in lower case, as they are compared."""
        return {one.lower() for one in (*self.rules, *self.advisories)}

    @property
    def is_for_flaws_alone(self) -> bool:
        """It excuses its advisories and says nothing about the rest, as a VEX statement does."""
        return bool(self.advisories) and not self.rules

    def lists(self, flaw: CountedFlaw) -> bool:
        return not self.listed.isdisjoint(flaw.names)

    def covers(self, flaw: CountedFlaw) -> bool:
        """A flaw may have been accepted before anyone exploited it, so then its rules must be listed too."""
        return self.lists(flaw) and (not flaw.exploited_since or self.listed.issuperset(flaw.rules))


Suppression = Acceptance | VexStatement  # SARIF's word for whatever keeps a finding from counting


def as_stored(exceptions: Iterable[Suppression]) -> list[dict[str, Any]]:
    return [each.model_dump(mode="json", exclude_none=True) for each in exceptions]


def from_stored(stored: Iterable[Mapping[str, Any]]) -> list[Suppression]:
    return [(VexStatement if "status" in each else Acceptance).model_validate(each) for each in stored]


def read_exceptions(name: str, content: bytes) -> list[Suppression]:
    """Read YAML, JSON, TOML or OpenVEX. Any fault raises UsageError, so no typo opens or shuts a gate."""
    if len(content) > MAX_VEX_BYTES:
        raise UsageError(f"{name} is larger than {MAX_VEX_BYTES // 2**20} MiB.")
    with suppress(ValueError, RecursionError):  # the reader below names the line
        if document := openvex_in(json.loads(content)):
            return [*read_statements(name, document)]
    if len(content) > MAX_FILE_BYTES:
        raise UsageError(f"{name} is larger than {MAX_FILE_BYTES // 2**20} MiB, and is not valid OpenVEX.")
    decoded = decoded_text(content)
    if decoded is None:
        raise UsageError(f"{name} is not a text file. Write the exceptions as YAML.")
    items = _load(name, decoded) or []
    if document := openvex_in(items):
        return [*read_statements(name, document)]
    if isinstance(items, dict):
        if "bomFormat" in items or "product_tree" in items:
            raise UsageError(f"{name} is VEX in another format. Convert it to OpenVEX.")
        items = (items["exceptions"] or []) if "exceptions" in items else [items]
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise UsageError(f"{name} must be a list of exceptions in YAML, JSON or TOML. {_SHAPE}")
    return [_acceptance(name, number, item) for number, item in enumerate(items, 1)]


def _load(name: str, text: str) -> Any:
    try:
        if name.lower().endswith(".toml"):
            return tomllib.loads(text)
        return _YAML.only(text.expandtabs(2) if name.lower().endswith(".json") else text)
    except YamlError as error:
        raise UsageError(f"{name}, line {error.line}: not valid YAML or JSON: {error.problem}.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"Cannot read {name}: {str(error).splitlines()[0]}") from None


def _acceptance(name: str, number: int, item: dict[str, Any]) -> Acceptance:
    try:
        acceptance = Acceptance.model_validate(
            {re.sub(r"[ -]", "_", key.strip().lower()): value for key, value in item.items()}
        )
    except ValidationError as error:
        faults = "; ".join(
            ": ".join((*map(str, fault["loc"][:1]), fault["msg"].removeprefix("Value error, ")))
            for fault in error.errors()[:5]
        )
        raise UsageError(
            f"{name}, exception {number}: {faults}. {_SHAPE} The summary lists each repository's rules."
        ) from None
    known = [*rules_by_id(), NOT_ASSESSED]
    for listed in (*acceptance.rules, *acceptance.advisories):
        if listed.lower() not in known and not _ADVISORY_ID.fullmatch(listed):
            nearest = get_close_matches(listed.lower(), known, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else "The summary lists each row's rules."
            raise UsageError(
                f"{name}, exception {number}: {listed[:100]!r} is no rule and no advisory. {hint}"
            )
    return acceptance
