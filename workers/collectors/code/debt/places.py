"""The places to look at first: large, tangled code that keeps changing."""

from collections.abc import Mapping, Sequence

from schemas.diligence.basis import DebtBasis, FileTotals, OutdatedError
from schemas.diligence.catalogue.debt import DebtPlace
from schemas.messages import Text, message, sentences
from workers.collectors.history.file_history import FileHistory

PLACES = 5
_LEAST_HEAT = 0.05  # so that debt still orders files that nobody changes
_DEBT_WEIGHT = 0.5  # of a line with debt, beside its weight as a line
_SIZE_EXPONENT = 0.5


def find_places(basis: DebtBasis, histories: Mapping[str, FileHistory]) -> list[DebtPlace]:
    places = []
    for path in worst_paths(basis.files, histories)[:PLACES]:
        if (fault := basis.faults.get(path)) is None:
            raise OutdatedError
        reason = sentences([fault.what, _of_history(histories.get(path))])
        places.append(
            DebtPlace(path=path, start_line=fault.start_line, end_line=fault.end_line, reason=reason)
        )
    return places


def worst_paths(files: Sequence[FileTotals], histories: Mapping[str, FileHistory]) -> list[str]:
    ranked = sorted(files, key=lambda file: (-_score(file, histories.get(file.path)), file.path))
    return [file.path for file in ranked]


def _score(file: FileTotals, history: FileHistory | None) -> float:
    heat = history.heat if history else 0
    debt_lines = file.long_lines + file.complex_lines + file.duplicated_lines
    weight: float = (file.code_lines + _DEBT_WEIGHT * debt_lines) ** _SIZE_EXPONENT
    return (heat + _LEAST_HEAT) * weight


def _of_history(history: FileHistory | None) -> Text | None:
    if history is None:
        return None
    if not history.known_by:
        return message("Nobody present has worked on the file.")
    if not history.changes_365d:
        return None
    if history.changes_365d == 1:
        return message("The file was changed once in the last year.")
    if not history.fixes_365d:
        return message("The file was changed {count:,} times in the last year.", count=history.changes_365d)
    return message(
        "The file was changed {count:,} times in the last year, {fixes:,} of them for a fix.",
        count=history.changes_365d,
        fixes=history.fixes_365d,
    )
