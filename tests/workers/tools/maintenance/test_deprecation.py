import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.tools.maintenance.deprecation import collect_deprecation
from workers.tools.maintenance.notices import find_notice
from workers.tools.maintenance.successor import find_successor

NAME = "owner/left-shift"
FAR_DOWN = "# Left Shift\n\n" + "Some words.\n\n" * 12


@pytest.mark.parametrize(
    "readme",
    [
        "# DEPRECATED",
        "# Left Shift (deprecated)",
        "# [DEPRECATED] Left Shift",
        "> [!WARNING]\n> No longer maintained.",
        "# THIS REPOSITORY IS NO LONGER MAINTANED",
        "This project is depreciated.",
        "**`left-shift` has been\nsuperseded** by another.",
        "This repo and its tools are no longer maintained.",
        "As of May 2020, LeftShift is fully deprecated.",
        "This package is deprecated in favor of another.",
        "I am no longer maintaining this library.",
        "Development of Left Shift has ceased.",
        "![status](https://www.repostatus.org/badges/latest/abandoned.svg)",
        "Left Shift development is suspended until further notice.",
        "left-shift is now `shift` and has moved into [the monorepo](https://example.org/all).",
        "![Maintained: no][badge]",
        "本项目已停止维护。",
        FAR_DOWN + "This project is not actively maintained.",
        "**DEPRECATED for v5**: please consider migrating to `shift`.",
        "The `left-shift` crate is being merged into [shift](https://example.org/shift).",
        "Note: [Shift](https://example.org/shift) supersedes Left Shift.",
        "**Note:** `Shift <https://example.org/shift>`_ is a replacement for left-shift.",
        "Left Shift will stop being maintained in May.",
        FAR_DOWN + "I no longer have the time to maintain this.",
    ],
)
def test_notice(readme):
    assert find_notice(readme.split("\n"), NAME)


@pytest.mark.parametrize(
    "readme",
    [
        "The `--fast` option is deprecated.",
        "This option is deprecated.",
        "A replacement for right-shift, which is no longer maintained.",
        "Version 1 of this library is no longer maintained.",
        "left-shift 1.x is deprecated.",
        "left-shift-cli is deprecated.",
        "The original left-shift is unmaintained.",
        "This library is not supported on Windows.",
        "If this project is abandoned, fork it.",
        "This project is dead simple.",
        "This project is not dead.",
        "Is this project dead?",
        "This project has moved to GitHub Actions for its tests.",
        "# Left Shift\n\n- Deprecated: the old flag",
        "# Left Shift\n\nShifts.\n\n## Options\n\n### Deprecated",
        "```\nthis package is deprecated\n```",
        "Left Shift has moved to https://example.org/left-shift-docs for its manual.",
        "Finds deprecated calls.",
        "Deprecated in v2: the old flag. Use `--new` instead.",
        "The right-shift crate is being merged into [shift](https://example.org/shift).",
        "Part of the left-shift crate has moved to [shift](https://example.org/shift).",
        "[Shift](https://example.org/shift) is a replacement for left-shift.",
        "Note: [Shift](https://example.org/shift) replaces left-shift 1.x.",
        FAR_DOWN + "This plugin is deprecated.",
    ],
)
def test_no_notice(readme):
    assert find_notice(readme.split("\n"), NAME) is None


@pytest.mark.parametrize(
    ("notice", "successor"),
    [
        ("Deprecated in favour of [shift](https://example.org/shift).", "https://example.org/shift"),
        ("Deprecated. Use `shift` instead.", "shift"),
        ("Deprecated. Please use shift instead.", "shift"),
        ("Development continues at https://example.org/new.", "https://example.org/new"),
        ("Deprecated. Please use [this thread](https://example.org/o/r/issues/3) to object.", None),
        ("[Shift](https://example.org/shift) is the successor to it.", "https://example.org/shift"),
        ("Deprecated. Thanks to [Author One](https://example.org/one).", None),
    ],
)
def test_successor(notice, successor):
    assert find_successor([notice], NAME) == successor


@pytest.mark.parametrize(("name", "expected"), [("golang/shift", True), ("owner/shift", False)])
def test_the_owner_may_supply_the_language_in_a_name(name, expected):
    assert bool(find_notice(["Goshift is deprecated and frozen."], name)) is expected


def test_notice_is_quoted_without_addresses(repo):
    repo.commit(
        {"README.md": "# Left Shift\n\nThis project is archived; ask one@example.org. Use `shift` instead."}
    )
    notice, successor, _ = collect_deprecation(repo.tree(), NAME).facts
    [citation] = notice.citations
    assert (notice.value, successor.value, citation.path, citation.line) == (True, "shift", "README.md", 3)
    assert citation.quote.startswith("This project is archived")
    assert "@" not in citation.quote


def test_no_readme_is_no_notice(repo):
    repo.commit({"main.py": "x = 1"})
    notice, successor, _ = collect_deprecation(repo.tree(), NAME).facts
    assert (notice.value, successor.status) == (False, "not_applicable")


def test_unreadable_readme_is_unknown(repo):
    repo.commit({"README.md": "x" * 2**21})
    assert collect_deprecation(repo.tree(), NAME).facts[0].status == "unknown"


@given(st.text(), st.text())
def test_a_banner_is_found_whatever_follows_and_whatever_the_name(rest, name):
    assert find_notice(["# Deprecated", *rest.split("\n")], name).line == 1


@pytest.mark.parametrize(
    ("readme", "expected"),
    [
        ("Left Shift is a legacy project.", True),
        ("This library is now in maintenance mode.", True),
        ("Run `left-shift down` to put your site in maintenance mode.", False),
    ],
)
def test_maintenance_mode_is_not_the_end(repo, readme, expected):
    repo.commit({"README.md": readme})
    notice, _, mode = collect_deprecation(repo.tree(), NAME).facts
    assert (notice.value, mode.value) == (False, expected)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("go.mod", "// Deprecated: use example.org/shift instead.\r\nmodule example.org/left\r\n", True),
        ("go.mod", "module example.org/left\n\n// Deprecated: drop it.\nrequire example.org/x v1\n", False),
        ("composer.json", '{\n    "abandoned": "owner/shift"\n}', True),
        ("composer.json", '{\n"config": {\n        "abandoned": "report"\n}}', False),
        ("Cargo.toml", '[badges]\nmaintenance = { status = "deprecated" }', True),
        ("setup.py", '    "Development Status :: 7 - Inactive",', True),
        ("setup.py", '    # "Development Status :: 7 - Inactive",', False),
    ],
)
def test_a_manifest_can_announce_the_end(repo, path, text, expected):
    repo.commit({path: text})
    assert collect_deprecation(repo.tree(), NAME).facts[0].value is expected
