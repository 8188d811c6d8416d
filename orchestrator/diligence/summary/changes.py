"""What changed in a repository since earlier assessments, and whether it is the repository that changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from orchestrator.diligence.policy.table import Rule, rules, rules_on_agents_findings
from orchestrator.diligence.summary import knowledge
from orchestrator.diligence.summary.events import Events
from orchestrator.diligence.summary.exploited import lacked_the_catalog, newly_exploited
from orchestrator.diligence.summary.knowledge import Point, back_to, is_about_missing_data, learnt, unchecked
from orchestrator.diligence.summary.rising_chance import rise
from orchestrator.diligence.wording import listed, value_name, verdict_name
from schemas.diligence.catalogue.advisories import CURRENT_VERSION, DEPENDENTS
from schemas.diligence.catalogue.forge import ARCHIVED
from schemas.diligence.catalogue.history import LAST_COMMIT_DATE, LATEST_RELEASE, VERSION_IN_USE
from schemas.diligence.catalogue.licence import LICENSE
from schemas.diligence.catalogue.maintenance import MAINTENANCE, SILENCE_CHANCE
from schemas.diligence.catalogue.package import REPOSITORY_UNREAD
from schemas.diligence.report import RISK_LEVELS, VERDICTS, Digest, RiskClass, Verdict
from schemas.language import say

ChangeKind = Point | Literal["arrival", "departure", "version", "loss", "concern", "outlook", "exploitation"]
Cause = Literal["facts", "model", "policy", "method", "missing_data"]
# What happened since an earlier assessment, if another repovet made it.
EventsSince = Callable[[Digest], Events | None]

_RISK_OF: dict[ChangeKind, RiskClass] = {
    "license": "license",
    "advisory": "security",
    "exploitation": "security",
    "deprecation": "maintenance",
    "key_maintainer": "community",
}
_UNSEEN_FOR = timedelta(days=31)  # how long before an assessment that lacked data a change may have come
_STOPPED_AFTER = timedelta(days=365)


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    text: str  # names the cause, unless that is the facts
    cause: Cause
    alarm: bool  # the facts changed, and not for the better
    since: Digest | None  # the assessment that it is measured from; None for a change in the list


def _same_method(before: Digest) -> None:
    return None


def changes(earlier: Sequence[Digest], after: Digest, events: EventsSince = _same_method) -> list[Change]:
    """The differences in release, verdict, licence, advisories, deprecation, key maintainers and concerns.

    `earlier` starts with the last assessment. Each point is compared with the last of them that knew it.
    """
    if earlier[0].commit and not after.commit and earlier[0].as_of <= after.as_of:
        return [
            _loss(earlier[0], after),
            *_exploitation(earlier, after, events),
            *_advisories(earlier, after, events),
        ]
    found = _of_facts(earlier, after, events)
    position = _verdict_baseline(earlier, after)
    before = earlier[position]
    if _worsening(before.verdict, after.verdict) <= 0:
        found += _new_concerns(earlier[: position + 1], after, found, events)
    found += _rising_chance(earlier, after, events)
    found += _new_release(earlier, after, events)
    if before.verdict == after.verdict:
        return found
    cause = _verdict_cause(earlier[position:], after, events)
    text = say("Verdict: {old} → {new}", old=verdict_name(before.verdict), new=verdict_name(after.verdict))
    is_bad = _worsening(before.verdict, after.verdict) > 0
    return [change_of("verdict", text, cause, before, is_bad=is_bad), *found]


def _loss(before: Digest, after: Digest) -> Change:
    if after.fact(REPOSITORY_UNREAD) == "offline" or knowledge.FAILED_LOOK_UP in after.rules:
        return change_of("loss", say("Its repository was not read"), "missing_data", before)
    if after.knows(REPOSITORY_UNREAD):
        return change_of("loss", say("Its repository can no longer be read"), since=before)
    return change_of("loss", say("Its repository is empty or gone"), since=before)


def _of_facts(earlier: Sequence[Digest], after: Digest, events: EventsSince) -> list[Change]:
    found = (
        _license(back_to(knowledge.knew_license, earlier, after)[-1], after, events),
        *_exploitation(earlier, after, events),
        _denied_parts(earlier, after, events),
        *_advisories(earlier, after, events),
        _deprecation(back_to(knowledge.knew_deprecation, earlier, after)[-1], after, events),
        _key_maintainers(back_to(knowledge.knew_key_people, earlier, after)[-1], after),
    )
    return list(filter(None, found))


def change_of(
    kind: ChangeKind, text: str, cause: Cause = "facts", since: Digest | None = None, *, is_bad: bool = True
) -> Change:
    if cause == "model":
        text = say("{change} (the model's judgement, not a change in the facts)", change=text)
    elif cause == "policy":
        text = say("{change} (the policy changed)", change=text)
    elif cause == "method":
        text = say("{change} (repovet's way of judging changed)", change=text)
    elif cause == "missing_data":
        text = say("{change} (one of the two assessments lacked data)", change=text)
    return Change(kind, text, cause, is_bad and cause == "facts", since)


def _worsening(old: Verdict | None, new: Verdict | None) -> int:
    """1 for worse, -1 for better, else 0. No verdict counts as a good one."""
    steps = VERDICTS.index(new or "recommend") - VERDICTS.index(old or "recommend")
    return (steps > 0) - (steps < 0)


def _verdict_baseline(earlier: Sequence[Digest], after: Digest) -> int:
    """The position of the earlier assessment that the verdict is compared with."""
    if len(earlier) == 1 or knowledge.knew_verdict(earlier[0], after):
        return 0
    # Whether a night reported a move depends on the nights before it, so the oldest comes first.
    reported_a_move = [False]
    for position in reversed(range(len(earlier) - 1)):
        night, older = earlier[position], earlier[position + 1 :]
        baseline = _last_comparable(older, night, reported_a_move)
        cause = _cause_of_move(older[baseline:], night)
        reported_a_move.insert(0, cause not in (None, "missing_data"))
    return _last_comparable(earlier, after, reported_a_move)


def _last_comparable(earlier: Sequence[Digest], after: Digest, reported_a_move: Sequence[bool]) -> int:
    """Passes over the nights that had less data, but not one whose verdict moved for a known cause."""
    whole = (position for position, one in enumerate(earlier) if not knowledge.names_a_gap(one, after))
    last_whole = next(whole, None)
    for position, before in enumerate(earlier):
        if knowledge.knew_verdict(before, after) or reported_a_move[position]:
            return position
        # A little less data does not excuse a move that the facts explain. A failed look-up does.
        if position == last_whole and _cause_of_move(earlier[position:], after) == "facts":
            return position
    return 0


def _cause_of_move(earlier: Sequence[Digest], after: Digest) -> Cause | None:
    has_moved = earlier[0].verdict != after.verdict
    return _verdict_cause(earlier, after, _same_method) if has_moved else None


def _verdict_cause(earlier: Sequence[Digest], after: Digest, events: EventsSince) -> Cause:
    before = earlier[0]
    if before.verdict is None or after.verdict is None:
        return "facts"
    direction = _worsening(before.verdict, after.verdict)
    if _worsening(before.best_allowed_verdict, after.best_allowed_verdict) != direction:
        return "model"
    found = _of_facts(earlier, after, events)
    explained = any(_explains(change, before, after) for change in found)
    if before.policy_hash != after.policy_hash and not explained:
        return "policy"
    old, new = set(before.rules), set(after.rules)
    deciding = new - old if direction > 0 else old - new
    if not explained and lacked_the_catalog(deciding, before, after):
        return "missing_data"
    only_gaps = bool(deciding) and all(map(is_about_missing_data, deciding))
    if deciding and not only_gaps and _is_the_agents_doing(deciding, before, after):
        return "missing_data" if "readings_unchecked" in old ^ new else "model"
    if happened := events(before):
        if not only_gaps and (explained or happened.has_moved_rules(is_worse=direction > 0)):
            return "facts"
        return "missing_data" if knowledge.FAILED_LOOK_UP in old ^ new else "method"
    if only_gaps or ("finished" in old ^ new and before.knows(DEPENDENTS) != after.knows(DEPENDENTS)):
        return "missing_data"
    if explained:
        return "facts"
    # More data reveals faults and less hides them. At one commit, any other coverage explains it best.
    gain = learnt(before, after)
    lacked_data = any(change.cause == "missing_data" for change in found)
    is_coverage = lacked_data or gain == direction or (gain and before.commit == after.commit)
    return "missing_data" if is_coverage else "facts"


def _is_the_agents_doing(rule_ids: set[str], before: Digest, after: Digest) -> bool:
    """They read the same code otherwise, or were asked something else."""
    is_same_question = before.need == after.need
    return rule_ids <= rules_on_agents_findings() and (before.commit == after.commit or not is_same_question)


def _explains(change: Change, before: Digest, after: Digest) -> bool:
    """Whether a change in the facts pulls the way that the verdict moved, on the risk that moved it."""
    is_worse = _worsening(before.verdict, after.verdict) > 0
    if change.cause != "facts" or (change.kind != "license" and change.alarm != is_worse):
        return False
    better, worse = (before, after) if is_worse else (after, before)
    highest = max(worse.risks.values(), key=RISK_LEVELS.index)
    deciding = [risk for risk, level in worse.risks.items() if level == highest != better.risks[risk]]
    return not deciding or _RISK_OF[change.kind] in deciding


def _rising_chance(earlier: Sequence[Digest], after: Digest, events: EventsSince) -> list[Change]:
    """Of a project that has ended, it is no news."""
    before = next((one for one in earlier if one.knows(SILENCE_CHANCE)), earlier[0])
    old, new = before.fact(SILENCE_CHANCE), after.fact(SILENCE_CHANCE)
    if old is None or new is None or after.fact(MAINTENANCE) == "deprecated" or not (risen := rise(old, new)):
        return []
    cause: Cause = "method" if events(before) else "facts"
    return [change_of("outlook", risen.text, cause, before, is_bad=risen.is_alarming)]


def _new_release(earlier: Sequence[Digest], after: Digest, events: EventsSince) -> list[Change]:
    """For a row that names no version. The registry's word counts before the repository's tags."""
    if after.knows(VERSION_IN_USE) or "version_unchecked" in after.rules:
        return []
    declared = CURRENT_VERSION if after.knows(CURRENT_VERSION) else LATEST_RELEASE
    before = next((one for one in earlier if one.knows(declared)), earlier[0])
    old, new = before.fact(declared), after.fact(declared)
    is_first = declared is LATEST_RELEASE and learnt(before, after) <= 0
    if not new or old == new or not (old or is_first):
        return []
    text = say("Latest release: {old} → {new}", old=old or say("None"), new=new)
    is_read_anew = events(before) and before.commit == after.commit and declared is LATEST_RELEASE
    return [change_of("version", text, "method" if is_read_anew else "facts", before, is_bad=False)]


def _new_concerns(
    earlier: Sequence[Digest], after: Digest, told: list[Change], events: EventsSince
) -> list[Change]:
    """The faults that came without lowering the verdict, unless another change tells of them."""
    before = earlier[-1]
    seen = {rule for one in earlier for rule in one.rules}
    if after.concerns.keys() <= seen:
        return []
    gone = [rule for rule in rules() if rule.id in earlier[0].rules and rule.id not in after.rules]
    told_risks = {_RISK_OF[change.kind] for change in told}
    new = [
        rule
        for rule in rules()
        if rule.id in after.concerns
        and rule.id not in seen
        and not (rule.risk in told_risks and (rule.is_flaw or rule.risk != "security"))
        and not any(_is_lesser_form(rule, old) for old in gone)
    ]
    return [
        change_of(
            "concern",
            say("New concern: {reason}", reason=after.concerns[rule.id]),
            "model"
            if _is_the_agents_doing({rule.id}, before, after)
            else _concern_cause(before, after, events),
            before,
        )
        for rule in new
    ]


def _is_lesser_form(rule: Rule, old: Rule) -> bool:
    """Such as a flaw that was rated down."""
    is_akin = rule.risk == old.risk and (rule.risk != "security" or (rule.is_flaw and old.is_flaw))
    return is_akin and RISK_LEVELS.index(rule.level) <= RISK_LEVELS.index(old.level)


def _concern_cause(before: Digest, after: Digest, events: EventsSince) -> Cause:
    if before.policy_hash != after.policy_hash and before.commit == after.commit:
        return "policy"
    if happened := events(before):
        return "facts" if happened.has_moved_rules(is_worse=True) else "method"
    has_seen_more = learnt(before, after) > 0 and knowledge.names_a_gap(before, after)
    is_coverage = not knowledge.knew_verdict(before, after) and before.commit == after.commit
    return "missing_data" if has_seen_more or is_coverage else "facts"


def _license(before: Digest, after: Digest, events: EventsSince) -> Change | None:
    old, new = before.fact(LICENSE), after.fact(LICENSE)
    # Where no assessment could tell the old licence, the repository's history may.
    if not old and after.relicensing and after.relicensing.day >= before.as_of - _UNSEEN_FOR:
        old = after.relicensing.former_license
    if old == new:
        return None
    names = [value_name(one) if one else say("Unknown") for one in (old, new)]
    text = say("Licence: {old} → {new}", old=names[0], new=names[1])
    if (happened := events(before)) and not happened.was_relicensed():
        return change_of("license", text, "method", before)
    return change_of("license", text, "facts" if old and new else "missing_data", before)


def _denied_parts(earlier: Sequence[Digest], after: Digest, events: EventsSince) -> Change | None:
    """A further denied licence is news, even where an earlier one holds the verdict down already."""
    nights = back_to(knowledge.knew_parts, earlier, after)
    before = nights[-1]
    new = after.denied_parts.keys() - {key for night in nights for key in night.denied_parts}
    cause: Cause = "facts"
    if new and (happened := events(before)):
        new &= happened.new_parts()
    if before.policy_hash != after.policy_hash:
        cause = "policy"
    elif not knowledge.knew_parts(before, after) and before.commit == after.commit:
        cause = "missing_data"
    if not new:
        return None
    parts = listed([after.denied_parts[key] for key in sorted(new)])
    return change_of("license", say("Now ships under a denied licence: {parts}", parts=parts), cause, before)


def _advisories(earlier: Sequence[Digest], after: Digest, events: EventsSince) -> list[Change]:
    # One look-up may fail while the other answers, so each night adds what it saw until all are covered.
    new, unseen = set(after.advisories or ()), unchecked(earlier[0]) - unchecked(after)
    for before in earlier:
        new -= set(before.advisories or ())
        if not (unseen := unseen & unchecked(before)):
            break
    if not new:
        return []
    if unseen:
        before = earlier[0]
        if before.advisories is None or learnt(before, after) > 0:
            return [_new_advisories(new, "missing_data", before)]
    happened = events(before)
    news = new & happened.new_advisories() if happened else new
    by_cause: dict[Cause, set[str]] = {"facts": news, "method": new - news}
    return [_new_advisories(ids, cause, before) for cause, ids in by_cause.items() if ids]


def _new_advisories(new: set[str], cause: Cause, since: Digest) -> Change:
    ids = listed(sorted(new))
    text = say("New advisory: {ids}", ids=ids) if len(new) == 1 else say("New advisories: {ids}", ids=ids)
    return change_of("advisory", text, cause, since)


def _exploitation(earlier: Sequence[Digest], after: Digest, events: EventsSince) -> list[Change]:
    found = newly_exploited(earlier, after)
    by_cause: dict[Cause, list[str]] = {"facts": found.news}
    if found.revealed:
        by_cause["method" if events(found.since) else "missing_data"] = found.revealed
    return [
        change_of(
            "exploitation", say("Now known to be exploited: {ids}", ids=listed(ids)), cause, found.since
        )
        for cause, ids in by_cause.items()
        if ids
    ]


def _deprecation(before: Digest, after: Digest, events: EventsSince) -> Change | None:
    old, new = before.fact(MAINTENANCE), after.fact(MAINTENANCE)
    if (old == "deprecated") == (new == "deprecated"):
        return None
    is_bad = new == "deprecated"
    text = say("Now deprecated") if is_bad else say("No longer seen as deprecated")
    if happened := events(before):
        cause: Cause = "facts" if happened.was_deprecated_or_revived() else "method"
        return change_of("deprecation", text, cause, before, is_bad=is_bad)
    gain = learnt(before, after)
    if is_bad:
        was_open = before.fact(ARCHIVED) is False
        unseen = gain > 0 and not was_open and ("archived" in after.rules or before.commit == after.commit)
    else:
        unseen = new is None or gain < 0
    return change_of("deprecation", text, "missing_data" if unseen else "facts", before, is_bad=is_bad)


def _key_maintainers(before: Digest, after: Digest) -> Change | None:
    """Those whose year without a commit became full between the two. Leaving the bus factor is not enough."""
    if before.key_people is None:
        return None
    key_people = {*before.key_people, *after.former_key_people}
    # A stale clone sees no further than its last commit.
    seen_until = before.as_of
    if before.method == after.method and (day := before.fact(LAST_COMMIT_DATE)):
        seen_until = day
    gone = [
        say("{name} (last commit {day})", name=name, day=last_commit)
        for name, last_commit in (after.stopped_people or {}).items()
        if name in key_people
        and name not in (before.stopped_people or ())
        and last_commit + _STOPPED_AFTER >= seen_until
    ]
    if not gone:
        return None
    one, many = (
        say("Key maintainer gone: {names}", names=listed(gone)),
        say("Key maintainers gone: {names}", names=listed(gone)),
    )
    return change_of("key_maintainer", one if len(gone) == 1 else many, "facts", before)
