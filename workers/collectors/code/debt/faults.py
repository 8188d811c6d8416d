"""The part of a file that a reader should be sent to."""

from collections.abc import Mapping, Sequence

from schemas.diligence.basis import Fault
from schemas.diligence.code import Function
from schemas.messages import Text, message
from workers.collectors.code.debt.duplication import Duplicate
from workers.collectors.code.debt.files import FileDebt, Parsing, most_complex, unquoted
from workers.collectors.code.inventory import count_lines
from workers.collectors.code.measure import find_functions
from workers.collectors.code.source_texts import per_text

_LEAST_COMPLEXITY = 6  # a plainer function is no fault, and naming it would send the reader there for nothing


def find_faults(files: Sequence[FileDebt], texts: Mapping[str, str]) -> dict[str, Fault]:
    unparsed = [file.path for file in files if file.parsing is Parsing.NOT_NEEDED and not file.copies]
    parsed = dict(per_text(_most_complex_in, texts, unparsed, is_masked=True))
    lines = dict(per_text(_lines_in, texts, [file.path for file in files], is_masked=True))
    return {
        file.path: _fault(file, parsed.get(file.path, file.most_complex), lines[file.path]) for file in files
    }


def _most_complex_in(path: str, text: str) -> Function | None:
    function = most_complex(find_functions(path, text.split("\n")) or [])
    return function and unquoted(function)


def _lines_in(path: str, text: str) -> int:
    return count_lines(text)


def _fault(file: FileDebt, complex_function: Function | None, lines: int) -> Fault:
    """The file's worst long function, else its longest copy, else a complex function, else the whole file."""
    function = _worst_function(file, complex_function)
    copy = max(file.copies, key=lambda each: each.lines, default=None)
    if function:
        start, end, fault = function.start_line, function.end_line, _of_function(function)
    elif copy:
        start, end, fault = copy.start_line, copy.end_line, _of_copy(copy)
    else:
        start, end = 1, lines
        fault = message("The file has {count:,} lines.", count=end) if end > 1 else ""
    return Fault(start_line=start, end_line=end, what=fault)


def _worst_function(file: FileDebt, complex_function: Function | None) -> Function | None:
    if file.long_functions:
        return max(file.long_functions, key=lambda each: each.lines * each.function.complexity).function
    if file.copies:
        return None
    return complex_function if complex_function and complex_function.complexity >= _LEAST_COMPLEXITY else None


def _of_function(function: Function) -> Text:
    lines = function.end_line - function.start_line + 1
    return message(
        "Function {name}: {lines}, with a complexity of {complexity:,}.",
        name=function.name or message("without a name"),
        lines=message("1 line") if lines == 1 else message("{count:,} lines", count=lines),
        complexity=function.complexity,
    )


def _of_copy(copy: Duplicate) -> Text:
    return message(
        "{count:,} lines of code are repeated at {path}:{line}.",
        count=copy.lines,
        path=copy.other_path,
        line=copy.other_line,
    )
