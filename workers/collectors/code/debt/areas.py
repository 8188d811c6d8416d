"""Dividing a tree into a few folders and large files, whatever its depth, and summing each one's debt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from posixpath import commonpath

from schemas.diligence.basis import FileTotals
from schemas.diligence.catalogue.debt import CodeArea
from workers.collectors.code.debt.shares import shares_of
from workers.collectors.history.commits import Person
from workers.collectors.history.file_history import FileHistory

MOST_AREAS = 14
_FINENESSES = (60, 40, 30, 20, MOST_AREAS - 1)  # an area holds at least one part in so many


def divide(files: Sequence[FileTotals], histories: Mapping[str, FileHistory]) -> list[CodeArea]:
    """As finely as fits a picture. The largest area comes first."""
    total = sum(file.code_lines for file in files)
    divisions = (_grouped(files, total / fineness) for fineness in _FINENESSES)
    groups = next(groups for groups in divisions if len(groups) <= MOST_AREAS)
    areas = [_area(members, files, histories) for members in groups]
    return sorted(areas, key=lambda area: (-area.code_lines, area.path))


def _grouped(files: Sequence[FileTotals], least_lines: float) -> list[list[FileTotals]]:
    """From the leaves up, what is too small for an area joins the folder above it."""
    by_depth: defaultdict[int, defaultdict[str, list[FileTotals]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        by_depth[file.path.count("/") + 1][file.path].append(file)
    groups = []
    for depth in range(max(by_depth), -1, -1):
        for path, members in by_depth[depth].items():
            if depth == 0 or sum(file.code_lines for file in members) >= least_lines:
                groups.append(members)
            else:
                by_depth[depth - 1][_folder_of(path.removesuffix("/"))] += members
    return groups


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _area(
    members: list[FileTotals], everything: Sequence[FileTotals], histories: Mapping[str, FileHistory]
) -> CodeArea:
    path = members[0].path
    if members[1:]:
        path = f"{commonpath([file.path for file in members])}/".lstrip("/")
    shares = shares_of(members, histories)
    own = [histories[file.path] for file in members if file.path in histories]
    commits: Counter[Person] = Counter()
    for history in own:
        commits.update(history.known_by)
    has_history = shares.orphaned is not None
    return CodeArea(
        path=path,
        is_rest=1 < len(members) < sum(file.path.startswith(path) for file in everything),
        code_lines=sum(file.code_lines for file in members),
        long_function_share=shares.long,
        duplicated_share=shares.duplicated,
        changes_365d=sum(history.changes_365d for history in own) if has_history else None,
        orphaned_share=shares.orphaned,
        people=len(commits) if has_history else None,
        known_best_by=commits.most_common(1)[0][0].name if has_history and commits else None,
    )
