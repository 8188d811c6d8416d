"""The outcome of a change and its totals, as plain text."""

from collections import Counter
from collections.abc import Iterator

from orchestrator.diligence.gate.decision import GateDecision
from orchestrator.diligence.gate.phrases import row_name
from orchestrator.diligence.summary import phrases
from orchestrator.diligence.summary.entries import Summary
from orchestrator.diligence.wording import listed, sentences, verdict_name
from schemas.diligence.catalogue.package import REPOSITORY_UNREAD
from schemas.diligence.report import Digest
from schemas.language import say


def headline(decision: GateDecision, summary: Summary) -> str:
    base, fail_on = summary.gate.base, summary.gate.fail_on
    if base and decision.is_empty:
        return say(
            "The change adds no package and no version: {unchanged:,} unchanged, {removed:,} removed.",
            unchanged=base.unchanged,
            removed=base.removed,
        )
    if decision.outcome == "fails":
        names = dict.fromkeys(row_name(one.row) for one in decision.with_outcome("fails"))
        return say("The change fails, because of {packages}.", packages=listed(list(names)))
    if decision.outcome == "undecided":
        return say("Whether the change passes could not be decided.")
    if fail_on is None:
        return say("Without --fail-on, nothing fails the change.")
    return say("The change passes: nothing that counts reaches “{verdict}”.", verdict=verdict_name(fail_on))


def totals(decision: GateDecision, summary: Summary) -> str:
    """What the change consists of, and what was not looked at."""
    rows = [one.row for one in decision.rows]
    rows += [entry.row for entry in decision.all_unassessed]
    kinds = Counter(row.change.kind for row in rows if row.change)
    added, base = kinds["added"] + kinds["further_version"], summary.gate.base
    parts = [
        say(
            "{added:,} added, {changed:,} changed, {removed:,} removed, {unchanged:,} unchanged.",
            added=added,
            changed=len(rows) - added - kinds["uncompared"] - kinds["supply"],
            removed=base.removed if base else 0,
            unchanged=base.unchanged if base else 0,
        )
    ]
    if missed := len(decision.all_unassessed):
        parts.append(say("{count:,} not assessed.", count=missed))
    parts += _unchecked([one.assessed.digest for one in decision.rows])
    if files := [row.source or "" for row in rows if row.change and row.change.kind == "uncompared"]:
        parts.append(
            say(
                "{count:,} in {files} could not be compared, since they depend on another file whose earlier "
                "version is missing. Name the earlier commit, as in --base .@origin/main//FILE.",
                count=len(files),
                files=listed(list(dict.fromkeys(files))),
            )
        )
    return sentences([*parts, phrases.fallbacks(summary)])


def _unchecked(digests: list[Digest]) -> Iterator[str]:
    """What a pass says nothing of, although no check was due."""
    if count := sum(each.advisories is None for each in digests):
        yield say("{count:,} not checked for known flaws.", count=count)
    if count := sum(each.risks.get("license") == "unknown" for each in digests):
        yield say("{count:,} with a licence that was not fully checked.", count=count)
    if count := sum(each.knows(REPOSITORY_UNREAD) for each in digests):
        yield say("{count:,} judged without a look at the repository.", count=count)
    if count := sum("needs_unchecked" in each.rules for each in digests):
        yield say(
            "{count:,} whose own dependencies were not looked up, as no lock file lists them.", count=count
        )
    if count := sum(
        not each.knows(REPOSITORY_UNREAD) and "unknown" in each.risks.values() for each in digests
    ):
        yield say("{count:,} not fully checked.", count=count)
