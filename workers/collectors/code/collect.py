"""The facts about the source code, and the core files that reviewers read."""

from collections.abc import Mapping
from statistics import fmean

from schemas.diligence.catalogue.code import (
    CI,
    COMPLEX_FUNCTION_SHARE,
    CORE_FILES_TESTED,
    LANGUAGES,
    MEAN_COMPLEXITY,
    REVIEWER_INSTRUCTIONS,
    SOURCE_FILES,
    SOURCE_LINES,
    TEST_FILES,
    TEST_RATIO,
    LanguageShare,
)
from schemas.diligence.code import CodeEvidence, CoreFile
from schemas.diligence.facts import Fact, Gap
from schemas.diligence.snapshot import MAX_README_CHARACTERS
from schemas.messages import message
from workers.collectors.code.appeals import find_appeals
from workers.collectors.code.ci import ci_systems
from workers.collectors.code.core_file import read_core_files
from workers.collectors.code.debt.collect import DEBT_FACTS, collect_debt
from workers.collectors.code.inventory import Inventory, bytes_by_language, estimate_lines, take_inventory
from workers.collectors.code.measure import COMPLEX
from workers.collectors.code.paths import find_readme
from workers.collectors.code.selection import choose_core_files
from workers.collectors.code.source_file import cite_appeals, split_lines
from workers.collectors.code.touching import find_tests
from workers.collectors.code.translations import find_translations
from workers.collectors.git.repository import Tree
from workers.collectors.history.file_history import FileHistory

_TOLERATED_ABSENT_SHARE = 0.1
_NO_SOURCE = message("No source code of the project's own was found.")
_COMPLEXITY_FACTS = (MEAN_COMPLEXITY, COMPLEX_FUNCTION_SHARE)
_CORE_FACTS = (CORE_FILES_TESTED, *_COMPLEXITY_FACTS)
_SIZE_FACTS = (LANGUAGES, SOURCE_FILES, SOURCE_LINES, TEST_FILES, TEST_RATIO)


def collect_code(
    tree: Tree,
    churn: Mapping[str, int],
    subfolder: str | None,
    histories: Mapping[str, FileHistory] | None = None,
) -> CodeEvidence:
    """Every fact of `catalogue/code.py` and `debt.py`. `churn` counts people's commits to each path."""
    found = take_inventory(tree, churn, subfolder)
    ci = CI.known(ci_systems(tree.files))
    if found.absent > _TOLERATED_ABSENT_SHARE * len(found.sources):
        why = message("The clone lacks the contents of source files. Assess a full clone or the URL.")
        facts = [declared.unknown(why) for declared in (*_SIZE_FACTS, *_CORE_FACTS, REVIEWER_INSTRUCTIONS)]
        facts += [declared.unknown(why) for declared in DEBT_FACTS]
        return CodeEvidence(facts=[*facts, ci], gaps=[Gap(what=message("Code review"), why=why)])

    files = read_core_files(found.texts, choose_core_files(found, churn))
    tests = find_tests(tree, found, {file.path: file.functions for file in files})
    for file in files:
        file.tests, file.project_has_tests = tests[file.path], bool(found.tests)
    debt = collect_debt(found, files, histories or {})
    facts = [*_size_facts(found), ci, *_core_facts(files), _appeals_fact(tree, files), *debt.facts]
    gaps = debt.gaps if files else [Gap(what=message("Code review"), why=_NO_SOURCE)]
    return CodeEvidence(facts=facts, gaps=gaps, core_files=files, debt=debt.debt)


def _size_facts(found: Inventory) -> list[Fact]:
    total = sum(found.sources.values())
    # Lists of words need few tests, and can be many times the size of the logic.
    logic = total - sum(found.sources[path] for path in find_translations(found.sources)) or total
    languages = bytes_by_language(found.sources)
    shares = [
        LanguageShare(name=name, share=round(size / total, 3))
        for name, size in languages.most_common()
        if name
    ]
    return [
        LANGUAGES.known([each for each in shares if each.share]),
        SOURCE_FILES.known(len(found.sources)),
        _source_lines(found),
        TEST_FILES.known(len(found.tests)),
        TEST_RATIO.known(round(sum(found.tests.values()) / logic, 3))
        if total
        else TEST_RATIO.not_applicable(_NO_SOURCE),
    ]


def _source_lines(found: Inventory) -> Fact:
    lines = estimate_lines(found.sources, found.line_counts)
    if len(found.texts) == len(found.sources):
        return SOURCE_LINES.known(lines)
    if not found.texts:
        return SOURCE_LINES.unknown(_NO_SOURCE)
    note = message("Estimated from the size of all source files and the lines of those that were read.")
    return SOURCE_LINES.known(round(lines, -2), sample_size=len(found.texts), note=note)


def _core_facts(files: list[CoreFile]) -> list[Fact]:
    if not files:
        return [declared.not_applicable(_NO_SOURCE) for declared in _CORE_FACTS]
    share = round(fmean(bool(file.tests) for file in files), 2)
    if share or not files[0].project_has_tests:
        tested = CORE_FILES_TESTED.known(share, sample_size=len(files))
    else:
        why = message("The tests name no core file; they may run the program as a whole.")
        tested = CORE_FILES_TESTED.unknown(why)
    values = [function.complexity for file in files for function in file.functions]
    if not values:
        why = message("No function of the core files could be measured.")
        return [tested, *(declared.unknown(why) for declared in _COMPLEXITY_FACTS)]
    complex_share = fmean(value > COMPLEX for value in values)
    return [
        tested,
        MEAN_COMPLEXITY.known(round(fmean(values), 1), sample_size=len(values)),
        COMPLEX_FUNCTION_SHARE.known(round(complex_share, 3), sample_size=len(values)),
    ]


def _appeals_fact(tree: Tree, files: list[CoreFile]) -> Fact:
    citations = [citation for file in files for citation in file.appeals]
    for path, text in tree.texts(filter(None, [find_readme(tree)])):
        lines = split_lines(text[:MAX_README_CHARACTERS])
        citations = cite_appeals(path, lines, find_appeals(lines)) + citations
    return REVIEWER_INSTRUCTIONS.known(len(citations), citations=citations[:10])
