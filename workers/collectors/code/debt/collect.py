"""Every fact of the debt catalogue."""

import heapq
from collections.abc import Mapping, Sequence

from schemas.diligence import catalogue
from schemas.diligence.basis import DebtBasis
from schemas.diligence.catalogue.debt import (
    DEBT_MEASURED_SHARE,
    LONGEST_FUNCTIONS,
    ORPHANED_SHARE,
    LongFunction,
)
from schemas.diligence.code import CodeEvidence, CoreFile
from schemas.diligence.facts import Fact, Gap
from schemas.messages import Text, message, sentences
from workers.collectors.code.debt.coverage import find_coverage
from workers.collectors.code.debt.dated import NO_HISTORY, dated_debt_facts
from workers.collectors.code.debt.faults import find_faults
from workers.collectors.code.debt.files import FileDebt, measure_files
from workers.collectors.code.debt.places import PLACES, worst_paths
from workers.collectors.code.inventory import Inventory, bytes_by_language
from workers.collectors.code.paths import is_housekeeping
from workers.collectors.code.translations import find_translations
from workers.collectors.history.file_history import FileHistory

DEBT_FACTS = catalogue.declared_in(catalogue.debt)
LEAST_SHARE_WITHOUT_GAP = 0.95  # nearly every project has a stray script in some other language
_SPARE_PLACES = 3  # which may come to the fore as the changes to others grow old
_LONGEST = 3


def collect_debt(
    found: Inventory, core_files: Sequence[CoreFile], histories: Mapping[str, FileHistory]
) -> CodeEvidence:
    files = measure_source(found, core_files)
    if not files:
        if found.too_large:
            why = message("Source files past the limits on reading: {count:,}.", count=found.too_large)
            return CodeEvidence(facts=[declared.unknown(why) for declared in DEBT_FACTS])
        why = message("No source code of the project's own was found.")
        return CodeEvidence(facts=[declared.not_applicable(why) for declared in DEBT_FACTS])

    coverage = find_coverage(found, files)
    unmeasured = sentences(
        [message("Only {share:.0%} of the source was measured.", share=coverage.share), coverage.why_not_all]
    )
    totals = [file.totals for file in files]
    worst = worst_paths(totals, histories)[: PLACES + _SPARE_PLACES]
    basis = DebtBasis(
        files=totals,
        faults=find_faults([file for file in files if file.path in worst], found.texts),
        language=main_language(found, files),
        measured_share=coverage.share,
        unmeasured=unmeasured,
    )
    facts = [
        *dated_debt_facts(basis, histories),
        DEBT_MEASURED_SHARE.known(coverage.share, note=coverage.why_not_all or None),
        _longest_functions(files, unmeasured),
    ]
    by_id = {fact.id: fact for fact in facts}
    gaps = []
    if coverage.share < LEAST_SHARE_WITHOUT_GAP:
        gaps.append(Gap(what=message("Technical debt"), why=unmeasured))
    if by_id[ORPHANED_SHARE.id].status == "unknown":
        gaps.append(Gap(what=message("Hotspots, and who knows the code"), why=NO_HISTORY))
    return CodeEvidence(facts=[by_id[declared.id] for declared in DEBT_FACTS], gaps=gaps, debt=basis)


def measure_source(found: Inventory, core_files: Sequence[CoreFile]) -> list[FileDebt]:
    """Translations and build scripts count only where there is nothing else."""
    translations = find_translations(found.texts)
    own = [
        path
        for path in found.texts
        if path not in translations and not is_housekeeping(path[len(found.prefix) :])
    ]
    return [file for file in measure_files(found.texts, core_files, own) if file.code_lines]


def main_language(found: Inventory, files: Sequence[FileDebt]) -> str:
    languages = bytes_by_language({file.path: found.sources[file.path] for file in files})
    return languages.most_common(1)[0][0] or ""


def _longest_functions(files: Sequence[FileDebt], why_unknown: Text) -> Fact:
    if not any(file.is_measured for file in files):
        return LONGEST_FUNCTIONS.unknown(why_unknown)
    functions = ((file.path, each) for file in files for each in file.long_functions)
    return LONGEST_FUNCTIONS.known(
        [
            LongFunction(path=path, code_lines=each.lines, **each.function.model_dump())
            for path, each in heapq.nlargest(_LONGEST, functions, key=lambda found: found[1].lines)
        ]
    )
