"""The contracts of the read-only repository tools."""

from typing import Annotated, Literal

from pydantic import Field

from schemas.base import OMITTED_IF_EMPTY, Contract
from schemas.diligence.code import Passage
from schemas.diligence.request import Location

# Examples count as docs. `config` holds build files, manifests, templates and CI scripts. `other` holds
# generated and vendored code, data and translations.
FileKind = Literal["source", "test", "docs", "config", "other"]


class Pinned(Contract):
    """One commit of one repository. A flow hands this to the tools; a model never does."""

    location: Location
    commit: str
    subfolder: str | None = None
    # A hash of what a partial or shallow clone lacks. What was read from it is redone when that changes.
    lacking: Annotated[str | None, OMITTED_IF_EMPTY] = None


class Overview(Contract):
    repository: Pinned
    name: str
    listing: list[str]
    readme: str
    readme_path: str | None = None


class InRepository(Contract):
    repository: Pinned


class ListInput(InRepository):
    folder: str = Field("", description="Empty for the top.")


class Listing(Contract):
    entries: list[str]


class SearchInput(InRepository):
    text: str = Field(
        min_length=2, max_length=200, description="Plain text within one line; case is ignored."
    )
    folder: str = Field("", description="A folder or file to search in. Empty for all.")


class Matches(Contract):
    lines: list[str]  # path:line: text
    has_more: bool


class ReadInput(InRepository):
    path: str
    first_line: int = Field(1, ge=1)
    last_line: int | None = Field(None, ge=1)
    function: str = Field("", description="The name of a function or class, to read just that.")


class Excerpt(Contract):
    path: str
    total_lines: int
    next_line: int | None  # where the file goes on
    text: str  # with line numbers


class PassagesInput(InRepository):
    words: str = Field(min_length=2, max_length=500, description="A few words or names, in any order.")
    folder: str = Field("", description="A folder or file to search in. Empty for all.")


class NameInput(InRepository):
    name: str = Field(min_length=1, max_length=200, description="As the code spells it.")


class FileText(Contract):
    text: str


class FilePassage(Passage):
    path: str
    kind: FileKind


class LeadsInput(InRepository):
    requirement: str


class Leads(Contract):
    passages: list[FilePassage]  # best first
    readme: list[FilePassage]  # its lines on the requirement
    absent_words: list[str]  # names that only docs and tests hold, if anything. Empty if source was missed.
    unsearched_source_files: int
    note: str  # for a model: what was not searched


class Surroundings(Contract):
    name: str  # of the function or other definition around the line; empty if there is none
    code: list[FilePassage]  # that definition, or its head and the part around the line
    is_whole: bool
    callers: list[FilePassage] = []  # the nearest first, as many as fit
    tests: list[FilePassage] = []
    # Lines of code outside tests that hold the name; None if they were not counted. Even with 0, a
    # framework or the users of a library may call it.
    uses: int | None = None
    test_uses: int | None = None
    namesakes: int = 0  # other definitions of the name, which the callers may mean instead
    note: str  # for a model: what was not searched


class Claim(Contract):
    statement: str
    path: str
    line: int
    quote: str = Field(description="That line of the file, copied exactly.")


class CitationsInput(InRepository):
    claims: list[Claim]


class Citations(Contract):
    claims: list[Claim]  # those whose quotation is in the file, with the file's own line
    problems: list[str]  # one for each of the others


class ModulesInput(InRepository):
    max_modules: int = Field(8, ge=1, le=50)


class Module(Contract):
    path: str  # a file, or a folder with a slash at its end
    files: int
    main_files: list[str]
    excerpt: Excerpt  # of the first of them
    uses: list[str]  # the other core modules that it refers to, most used first


class Modules(Contract):
    modules: list[Module]
    share: float  # of the source code's bytes that these hold
