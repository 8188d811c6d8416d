"""What the snapshot keeps of the source code."""

from schemas.base import Contract
from schemas.diligence.basis import DebtBasis
from schemas.diligence.facts import Citation, Collected
from schemas.messages import Text


class Function(Contract):
    name: str  # empty for an anonymous function
    start_line: int
    end_line: int
    complexity: int  # cyclomatic
    parameters: int
    first_line: str = ""  # for quoting a function that the passages leave out


class Passage(Contract):
    start_line: int
    end_line: int
    text: str  # secrets masked, line numbers kept


class FileMetrics(Contract):
    lines: int
    code_lines: int
    comment_lines: int


class CoreFile(Contract):
    path: str
    language: str
    reason: Text  # why it was chosen
    metrics: FileMetrics  # of the whole file
    functions: list[Function] = []
    is_parsed: bool = True  # false without a grammar, or if the parser passed its limits
    passages: list[Passage] = []  # what a model reads: the whole file, or about 6,000 tokens of functions
    tests: list[str]  # test files that touch it, the closest first
    project_has_tests: bool = True
    appeals: list[Citation] = []  # text that tries to instruct the reviewer; blank in `passages`


class CodeEvidence(Collected):
    core_files: list[CoreFile] = []
    debt: DebtBasis | None = None
