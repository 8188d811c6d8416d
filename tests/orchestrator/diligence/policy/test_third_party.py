"""The licence policy over what ships, and what a night makes of it."""

from types import SimpleNamespace

import pytest

from orchestrator.diligence.summary.changes import changes
from schemas.diligence.policy import Policy
from tests.support.entries import digest
from tests.support.reports import judged

NO_GPL = {"denied_licenses": ["GPL-*"], "shipping": "distributed"}


def shipping(licence, policy, **facts):
    use = {"license": licence, "count": 1, "packages": [{"name": "leaf", "version": "1.0", "via": ["top"]}]}
    facts = {
        "copied_libraries": [],
        "other_licensed_files": [],
        "stricter_package_files": [],
        "package_licenses": [use],
        "license_look_up_missed": False,
    } | facts
    return judged(facts, policy=Policy(**policy))


@pytest.mark.parametrize(
    ("licence", "policy", "level"),
    [
        ("GPL-3.0-only", NO_GPL, "critical"),
        ("GPL-3.0-only AND MIT", NO_GPL, "critical"),
        ("GPL-3.0-only OR MIT", NO_GPL, "low"),
        ("GPL-3.0-or-later WITH Bison-exception-2.2", NO_GPL, "low"),
        ("GPL-3.0-or-later WITH Autoconf-exception-3.0", {"allowed_licenses": ["MIT"]}, "low"),
        ("GPL-2.0-only WITH Classpath-exception-2.0", NO_GPL, "medium"),
        ("GPL-2.0-only WITH Classpath-exception-2.0", {"denied_licenses": ["GPL-* WITH *"]}, "critical"),
        ("GPL-3.0-only", {"shipping": "distributed"}, "high"),
        ("GPL-3.0-only", {"shipping": "saas"}, "low"),
        ("AGPL-3.0-only", {"shipping": "saas"}, "high"),
        ("BUSL-1.1", {"shipping": "internal"}, "medium"),
        ("MPL-2.0", {}, "medium"),
        ("ISC", {"allowed_licenses": ["MIT"]}, "high"),
    ],
)
def test_the_terms_of_a_package(licence, policy, level):
    risk = shipping(licence, policy).risks["license"]
    assert risk.level == level
    assert level == "low" or f"leaf 1.0 ({licence}, through top)" in risk.reasons[0].text


@pytest.mark.parametrize(
    "facts",
    [
        {"submodules": [{"path": "a", "url": None, "commit": "a" * 40, "scope": "runtime"}]},
        {"copied_libraries": [{"name": "a", "path": "vendor/a", "scope": "runtime"}]},
        {"unresolved_manifests": ["requirements.txt"]},
        {"bundled_licenses": [{"path": "LICENSE", "license": "GPL-2.0-only"}]},
    ],
)
def test_what_was_not_read_is_no_low_risk_and_no_alarm(facts):
    judgement = shipping("MIT", NO_GPL, **facts)
    assert (judgement.risks["license"].level, judgement.best_allowed_verdict) == ("unknown", "recommend")
    assert judgement.missed_checks == []
    assert (
        judgement.risks["license"].reasons[0].text.startswith("Its own licence, MIT, allows commercial use")
    )


@pytest.mark.parametrize(
    ("policy", "verdict"), [(NO_GPL, "caution"), ({"shipping": "distributed"}, "recommend")]
)
def test_an_unread_submodule_with_copyleft_files_beside_it(policy, verdict):
    submodule = {"path": "libs/a/src", "url": None, "commit": "a" * 40, "scope": "runtime"}
    files = {"license": "LGPL-2.1-only", "folder": "libs/a/gen", "count": 1, "paths": ["libs/a/gen/a.h"]}
    judgement = shipping("MIT", policy, submodules=[submodule], other_licensed_files=[files])
    assert judgement.best_allowed_verdict == verdict
    assert any("the submodule libs/a/src" in each.text for each in judgement.risks["license"].reasons)


def test_a_failed_look_up_is_a_missed_check_only_under_a_licence_policy():
    assert shipping("MIT", NO_GPL, license_look_up_missed=True).missed_checks
    assert not shipping("MIT", {}, license_look_up_missed=True).missed_checks


def night(*names, **fields):
    denied = {name: name for name in names}
    return digest(verdict="not_recommended", denied_parts=denied, **fields)


def alarms(earlier, after, *events):
    return [change.text for change in changes(earlier, after, *events) if change.alarm]


def test_a_further_denied_licence_is_an_alarm():
    assert alarms([night("a")], night("a", "b", commit="b" * 40)) == ["Now ships under a denied licence: b"]


def test_a_new_policy_or_an_outage_brings_no_denied_licence():
    assert alarms([night("a")], night("a", "b", policy_hash="other")) == []
    assert alarms([night("a", rules=["license_look_ups_unchecked"]), night("a", "b")], night("a", "b")) == []


def test_across_an_upgrade_only_what_an_edit_brought_is_an_alarm():
    events = SimpleNamespace(new_parts=lambda: {"b"})
    assert alarms([night()], night("a", "b"), lambda _: events) == ["Now ships under a denied licence: b"]
