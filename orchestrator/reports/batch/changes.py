"""What changed between two assessments of one repository, and whether it is the repository that changed."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from orchestrator.reports.wording import listed, value_name, verdict_name
from schemas.diligence.report import VERDICTS, Digest, Verdict
from schemas.language import say

Kind = Literal["verdict", "license", "advisory", "deprecation", "key_maintainer"]
Cause = Literal["facts", "model", "policy", "missing_data"]

_COMPLETENESS_STEP = 0.01  # less than this is rounding
_UNSEEN_FOR = timedelta(days=31)  # how long before an assessment that lacked data a change may have come


@dataclass(frozen=True, slots=True)
class Change:
    kind: Kind
    text: str  # names the cause, unless that is the facts
    cause: Cause
    alarm: bool  # the facts changed, and not for the better


def changes(before: Digest, after: Digest) -> list[Change]:
    """The differences in verdict, licence, advisories, deprecation and key maintainers, in that order."""
    found = [
        change
        for compare in (_license, _advisories, _deprecation, _key_maintainers)
        if (change := compare(before, after))
    ]
    if before.verdict == after.verdict:
        return found
    cause = _verdict_cause(before, after, found)
    text = say("Verdict: {old} → {new}", old=verdict_name(before.verdict), new=verdict_name(after.verdict))
    return [_change("verdict", text, cause, is_bad=_worsening(before.verdict, after.verdict) > 0), *found]


def is_about_missing_data(rule: str) -> bool:
    return rule.endswith(("_unknown", "_unchecked", "_undecided")) or rule == "thin_evidence"


def _change(kind: Kind, text: str, cause: Cause, *, is_bad: bool = True) -> Change:
    if cause == "model":
        text = say("{change} (the model's judgement, not a change in the facts)", change=text)
    elif cause == "policy":
        text = say("{change} (the policy changed)", change=text)
    elif cause == "missing_data":
        text = say("{change} (one of the two assessments lacked data)", change=text)
    return Change(kind, text, cause, is_bad and cause == "facts")


def _worsening(old: Verdict | None, new: Verdict | None) -> int:
    """1 for worse, -1 for better, else 0. No verdict counts as a good one."""
    steps = VERDICTS.index(new or "recommend") - VERDICTS.index(old or "recommend")
    return (steps > 0) - (steps < 0)


def _learnt(before: Digest, after: Digest) -> int:
    """1 if the later assessment had more data, -1 if it had less, else 0."""
    gain = after.completeness - before.completeness
    return (gain >= _COMPLETENESS_STEP) - (gain <= -_COMPLETENESS_STEP)


def _verdict_cause(before: Digest, after: Digest, found: list[Change]) -> Cause:
    if before.verdict is None or after.verdict is None:
        return "facts"
    direction = _worsening(before.verdict, after.verdict)
    if _worsening(before.best_allowed_verdict, after.best_allowed_verdict) != direction:
        return "model"
    explained = any(change.cause == "facts" for change in found)
    if before.policy_hash != after.policy_hash and not explained:
        return "policy"
    old, new = set(before.rules), set(after.rules)
    deciding = new - old if direction > 0 else old - new
    if deciding and all(map(is_about_missing_data, deciding)):
        return "missing_data"
    if explained:
        return "facts"
    # More data reveals faults and less hides them. At one commit, any other coverage explains it best.
    learnt = _learnt(before, after)
    return (
        "missing_data"
        if found or learnt == direction or (learnt and before.commit == after.commit)
        else "facts"
    )


def _license(before: Digest, after: Digest) -> Change | None:
    old, new = before.key_facts.get("license"), after.key_facts.get("license")
    # A night that could not tell the licence must not swallow a change. The history knows the old one.
    if not old and after.key_facts.get("license_since", "") >= (before.as_of - _UNSEEN_FOR).isoformat():
        old = after.key_facts["former_license"]
    if old == new:
        return None
    names = [value_name(one) if one else say("Unknown") for one in (old, new)]
    text = say("Licence: {old} → {new}", old=names[0], new=names[1])
    return _change("license", text, "facts" if old and new else "missing_data")


def _advisories(before: Digest, after: Digest) -> Change | None:
    new = sorted(set(after.advisories or ()) - set(before.advisories or ()))
    if not new:
        return None
    ids = listed(new)
    text = say("New advisory: {ids}", ids=ids) if len(new) == 1 else say("New advisories: {ids}", ids=ids)
    now_checked = any(rule.endswith("_unchecked") for rule in set(before.rules) - set(after.rules))
    first_seen = before.advisories is None or (now_checked and _learnt(before, after) > 0)
    return _change("advisory", text, "missing_data" if first_seen else "facts")


def _deprecation(before: Digest, after: Digest) -> Change | None:
    old, new = before.key_facts.get("maintenance"), after.key_facts.get("maintenance")
    if (old == "deprecated") == (new == "deprecated"):
        return None
    # A forge that did not answer hides that a repository is archived.
    learnt = _learnt(before, after)
    if new == "deprecated":
        unseen = learnt > 0 and ("archived" in after.rules or before.commit == after.commit)
        return _change("deprecation", say("Now deprecated"), "missing_data" if unseen else "facts")
    cause: Cause = "missing_data" if new is None or learnt < 0 else "facts"
    return _change("deprecation", say("No longer seen as deprecated"), cause, is_bad=False)


def _key_maintainers(before: Digest, after: Digest) -> Change | None:
    if after.key_people is None:
        return None
    gone = [name for name in before.key_people or () if name not in after.key_people]
    if not gone:
        return None
    names = listed(gone)
    one, many = (
        say("Key maintainer gone: {names}", names=names),
        say("Key maintainers gone: {names}", names=names),
    )
    return _change("key_maintainer", one if len(gone) == 1 else many, "facts")
