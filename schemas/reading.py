"""The contracts of the read-only repository tools."""

from pydantic import Field

from schemas.base import Contract
from schemas.diligence.request import Location


class Pinned(Contract):
    """One commit of one repository. A flow hands this to the tools; a model never does."""

    location: Location
    commit: str
    subfolder: str | None = None


class Overview(Contract):
    repository: Pinned
    name: str
    listing: list[str]
    readme: str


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


class Excerpt(Contract):
    path: str
    total_lines: int
    next_line: int | None  # where the file goes on
    text: str  # with line numbers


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
