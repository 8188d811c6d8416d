"""One core file, measured and cut. The result depends on that file alone, so its review can be reused."""

from collections.abc import Mapping

from schemas.diligence.code import CoreFile
from schemas.messages import Text
from workers.collectors.code.measure import legal_header_lines, line_metrics
from workers.collectors.code.passages import FILE_TOKENS, cut, fits, passages_of
from workers.collectors.code.source_file import read_source_file
from workers.collectors.code.source_texts import per_text

_MAX_LINES = 20_000


def read_core_files(texts: Mapping[str, str], reasons: Mapping[str, Text]) -> list[CoreFile]:
    files = [file for _, file in per_text(read_core_file, texts, reasons, "", is_masked=True)]
    for file in files:
        file.reason = reasons[file.path]
    return files


def read_core_file(path: str, text: str, reason: Text) -> CoreFile:
    file = read_source_file(path, text)
    shown = file.numbered(_MAX_LINES)
    passages = passages_of(shown)
    if (opening := legal_header_lines(file.lines, file.comments)) and not fits(passages, FILE_TOKENS):
        passages = passages_of({number: line for number, line in shown.items() if number > opening})
    return CoreFile(
        path=path,
        language=file.language,
        reason=reason,
        metrics=line_metrics(file.lines, file.comments),
        functions=file.functions,
        is_parsed=file.is_parsed,
        passages=cut(passages, file.functions, FILE_TOKENS),
        tests=[],
        appeals=file.appeals,
    )
