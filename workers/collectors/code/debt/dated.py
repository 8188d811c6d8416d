"""The debt facts that change with the day, as edits grow old and people leave. They need no file's text."""

from collections.abc import Mapping

from schemas.diligence.basis import DebtBasis
from schemas.diligence.catalogue.debt import (
    CODE_AREAS,
    DEBT_DENSITY,
    DEBT_PERCENTILE,
    DEBT_PLACES,
    DEBT_SAMPLE,
    DUPLICATED_SHARE,
    HOTSPOT_SHARE,
    LONG_FUNCTION_SHARE,
    ORPHANED_SHARE,
)
from schemas.diligence.facts import Fact, FactType
from schemas.messages import Text, message, sentences
from workers.collectors.code.debt.areas import divide
from workers.collectors.code.debt.places import find_places
from workers.collectors.code.debt.sample import SampledProject, rank, shipped_sample
from workers.collectors.code.debt.shares import LEAST_MEASURED, shares_of
from workers.collectors.history.file_history import FileHistory

NO_HISTORY = message("The history does not show who changed most of the source, or when.")
_RATING_FACTS = (DEBT_PERCENTILE, DEBT_SAMPLE, DEBT_DENSITY)


def dated_debt_facts(basis: DebtBasis, histories: Mapping[str, FileHistory]) -> list[Fact]:
    """Raises OutdatedError if a file has come to the fore whose fault was not kept."""
    shares, unmeasured = shares_of(basis.files, histories), basis.unmeasured
    if basis.measured_share >= LEAST_MEASURED:
        code_lines = sum(file.code_lines for file in basis.files)
        rating = _rating(SampledProject(basis.language, code_lines, shares.density))
    else:
        rating = [declared.unknown(unmeasured) for declared in _RATING_FACTS]
    return [
        *rating,
        _share(LONG_FUNCTION_SHARE, shares.long, unmeasured),
        _share(HOTSPOT_SHARE, shares.hotspots, unmeasured if shares.long is None else NO_HISTORY),
        DUPLICATED_SHARE.known(shares.duplicated),
        _share(ORPHANED_SHARE, shares.orphaned, NO_HISTORY),
        DEBT_PLACES.known(find_places(basis, histories)),
        CODE_AREAS.known(divide(basis.files, histories)),
    ]


def _rating(project: SampledProject) -> list[Fact]:
    percentile, peers, language = rank(project, shipped_sample())
    sizes = [peer.code_lines for peer in peers]
    compared = message(
        "Its {lines:,} lines of code are compared with the {count} sampled projects nearest in size, "
        "which have {least:,} to {most:,}.",
        lines=project.code_lines,
        count=len(peers),
        least=min(sizes),
        most=max(sizes),
    )
    no_sample = message(
        "There is no sample of {language} projects, and other languages have other habits.",
        language=project.language,
    )
    note = compared if language else sentences([compared, no_sample])
    return [
        DEBT_PERCENTILE.known(percentile, sample_size=len(peers), note=note),
        DEBT_SAMPLE.known(language) if language else DEBT_SAMPLE.not_applicable(no_sample),
        DEBT_DENSITY.known(project.density),
    ]


def _share(declared: FactType[float], share: float | None, why_unknown: Text) -> Fact:
    return declared.unknown(why_unknown) if share is None else declared.known(share)
