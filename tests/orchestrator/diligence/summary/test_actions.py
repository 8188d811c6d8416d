import io
import json
import random
from datetime import date

import pytest
from rich.console import Console

from orchestrator.diligence.summary.action_phrases import opening
from orchestrator.diligence.summary.actions import actions_of
from orchestrator.diligence.summary.entries import Entry
from orchestrator.diligence.summary.exceptions import read_exceptions
from orchestrator.diligence.summary.formats import write
from orchestrator.diligence.summary.summary import summarise
from orchestrator.diligence.summary.terminal import to_terminal
from schemas.diligence.rows import Row
from tests.support.entries import TODAY, digest, entry
from tests.support.flawed_entries import flaw, flawed, package_entry

EXPLOITED = {"exploited_since": date(2026, 1, 1), "rules": ["exploited_own_flaw"], "severity": "critical"}
ENDED = {"rules": ["deprecated"], "concerns": {"deprecated": "It has ended."}}


def summary_of(*entries, exceptions=(), language="en"):
    usual = {"reason": "Why", "expires": "2028-01-01"}
    read = read_exceptions("e.json", json.dumps([usual | each for each in exceptions]).encode())
    return summarise("night", entries, read, TODAY, language)


def advice(*entries, **options):
    return [f"{each.what}: {each.why}" for each in opening(summary_of(*entries, **options)).advice]


def printed(summary):
    console = Console(file=io.StringIO(), width=200)
    console.print(to_terminal(summary))
    return [line.strip() for line in console.file.getvalue().splitlines()]


def test_one_upgrade_across_versions_projects_and_repositories():
    first, second = flaw("A", fixed_in="4.9"), flaw("B", fixed_in="4.10", **EXPLOITED)
    assert advice(
        package_entry("x@1", first, second, flaw("C"), row={"source": "shop/lock"}),
        package_entry("x@2", second, row={"source": "shop/other-lock"}),
        package_entry("x@2", second, row={"source": "blog/lock"}),
        entry(flawed("a/app", flaw("A", dependency="x@1", fixed_in="4.9"))),
    ) == [
        "Upgrade x to 4.10: fixes 2 flaws, 1 known to be exploited, in 3 projects. "
        "Still without a fix: 1 flaw."
    ]


def test_the_target_is_the_version_that_brings_no_other_flaw():
    row = package_entry("x@1", flaw("A", fixed_in="1.1"), facts={"lowest_fixed_version": "2.0rc1"})
    assert advice(row) == ["Upgrade x to 2.0rc1 or later: fixes 1 flaw."]


def test_indirect_packages_are_grouped_by_the_direct_one():
    parts = [package_entry(f"{name}@1", flaw(name, fixed_in="2"), row={"via": ["web", "z"]}) for name in "ab"]
    assert advice(*parts) == ["Upgrade what web brings in (a to 2, b to 2): fixes 2 flaws."]
    assert advice(*parts, package_entry("web@1", flaw("W", fixed_in="3"))) == [
        "Upgrade web to 3, and with it a to 2, b to 2: fixes 3 flaws."
    ]
    assert advice(*parts, package_entry("web@1", facts={"successor": "fetch"}, **ENDED)) == [
        "Replace web with its named successor, fetch: It has ended. With what it brings in, it has 2 flaws."
    ]


def test_malware_then_what_is_exploited_then_the_most_risk():
    many = [flaw(f"M{number}", fixed_in="2") for number in range(8)]
    found = advice(
        package_entry("tool@1", flaw("T", fixed_in="2", **EXPLOITED), row={"scope": "development"}),
        package_entry("old@1", **ENDED),
        package_entry("many@1", *many),
        package_entry("hot@1", flaw("H", fixed_in="2", **EXPLOITED)),
        package_entry("evil@1", flaw("MAL-1", malware=True, rules=["malware"]), row={"via": ["web"]}),
    )
    assert [each.split()[1].rstrip(":") for each in found] == ["evil", "hot", "many", "old", "tool"]
    assert found[0].startswith("Remove evil (through web): Known malware (MAL-1).")


def test_what_is_excused_is_not_counted():
    row = package_entry("x@1", flaw("CVE-1", fixed_in="3"), flaw("CVE-2", fixed_in="2"))
    assert advice(row, exceptions=[{"package": "pkg:npm/x", "advisories": "CVE-1"}]) == [
        "Upgrade x to 2: fixes 1 flaw."
    ]


def test_an_exception_that_is_no_longer_enough_is_an_action():
    row = package_entry("x@1", flaw("CVE-1", fixed_in="2"), rules=["few_contributors"])
    accepted = {"package": "pkg:npm/x", "advisories": "CVE-1", "rules": "serious_own_flaw"}
    assert advice(row, exceptions=[accepted]) == [
        "Look into x: Its exception does not cover few_contributors."
    ]


def test_an_accepted_flaw_is_open_again_once_it_is_exploited():
    row = package_entry("x@1", flaw("CVE-1", fixed_in="2", **EXPLOITED))
    accepted = {"package": "pkg:npm/x", "advisories": "CVE-1"}
    summary = summary_of(row, exceptions=[accepted])
    assert (summary.register[0].state, len(actions_of(summary))) == ("insufficient", 1)
    assert advice(row, exceptions=[accepted | {"rules": "exploited_own_flaw"}]) == []


def test_every_row_with_a_finding_and_every_flaw_has_an_action():
    chance = random.Random(3)
    for _ in range(40):
        entries = [
            package_entry(
                f"p{number % 5}@{number}",
                *(
                    flaw(f"F{each}", fixed_in=chance.choice([None, "9"]))
                    for each in chance.sample(range(9), 2)[:count]
                ),
                rules=chance.choice([[], [], ["deprecated"], ["license_unknown"], ["no_tests"]]),
                row={
                    "source": chance.choice(["a/lock", "b/lock"]),
                    "via": chance.choice([[], ["p0"], ["q"]]),
                },
            )
            for number, count in enumerate(chance.choices(range(3), k=10))
        ]
        summary = summary_of(*entries)
        remedies = [each for action in actions_of(summary) for each in action.remedies]
        assert {each.assessed.rank for each in remedies} == {
            one.rank for one in summary.assessed if one.has_finding
        }
        assert sum(bool(each.flaw) for each in remedies) == sum(len(each.digest.flaws) for each in entries)


def test_a_missed_check_keeps_its_line_and_the_rest_is_counted():
    hot = [
        package_entry(f"p{number}@1", flaw(f"F{number}", fixed_in="2", **EXPLOITED)) for number in range(7)
    ]
    missed = [package_entry(f"{name}@1", missed_checks={"services_unchecked": "It failed."}) for name in "ab"]
    found = opening(summary_of(*hot, *missed))
    assert found.advice[-1][:2] == ("Complete a check that was missed 2 times", "It failed.")
    assert found.rest == "2 more actions remain. Malware or exploited flaws among them: 2."


@pytest.mark.parametrize(
    ("other", "line"),
    [
        (package_entry("y@1"), "None of the 12 packages assessed needs attention. 12 rows."),
        (
            package_entry("y@1", risks={"security": "unknown"}),
            "Nothing that could be checked needs attention.",
        ),
        (
            package_entry("y@1", flaw("A", severity="low")),
            "None of the 12 packages assessed needs attention. 12 rows. 1 with lesser known flaws.",
        ),
        (Entry(Row(text="y", error="No.")), "Nothing that could be checked needs attention."),
    ],
)
def test_one_line_if_nothing_needs_attention(other, line):
    lines = printed(summary_of(*(package_entry(f"p{number}@1") for number in range(11)), other))
    assert lines[1].startswith(line)
    assert not {"Do these first", "Most in need of attention first"} & set(lines)


@pytest.mark.parametrize(("language", "words"), [("en", "fixes 1 flaw"), ("zh", "修复 1 个漏洞")])
def test_every_page_opens_with_the_actions_as_text(language, words):
    row = package_entry("<b>x@1", flaw("A", fixed_in="2"))
    summary = summary_of(row, entry(digest()), language=language)
    pages = [write(summary, format).decode().rpartition("</style>")[2] for format in ("html", "md")]
    for page in (*pages, "\n".join(printed(summary))):
        assert page.index(words) < page.index("One person wrote")
    assert not any("<b>" in page.replace("\\<", "") for page in pages)
