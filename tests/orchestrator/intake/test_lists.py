import io
import json
import re
import zipfile

import openpyxl
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from orchestrator.intake.files import text_of
from orchestrator.intake.options import MAX_FILE_BYTES
from schemas.errors import UsageError

TABLE = [
    ["Team", "Repository", "Need"],
    ["Zoë's", "https://github.com/a/b", "web framework"],
    ["Ops", "ask legal", ""],
    ["Ops", "c/d@v1", "queue"],
]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]


def joined(delimiter, end="\n"):
    return "".join(delimiter.join(row) + end for row in TABLE)


def workbook(*sheets, links=None, merged=()):
    book = openpyxl.Workbook(write_only=False)
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    for cell, url in (links or {}).items():
        book.worksheets[0][cell].hyperlink = url
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()


SAVED = {
    "plain.csv": joined(","),
    "excel.csv": joined(";", "\r\n").encode("utf-8-sig"),
    "windows.csv": joined(";", "\r\n").encode("cp1252"),
    "mac.csv": joined(", ", "\r"),
    "unicode.txt": joined("\t", "\r\n").encode("utf-16"),
    "hinted.csv": "sep=;\n" + joined(";"),
    "titled.csv": "Repositories,,\nExported,Q1/2026,\n,,\n" + joined(",", "\n,,\n"),
    "commented.csv": "# ours, checked\n# " + joined(","),
    "fenced.txt": f"```csv\n{joined(',')}```\n",
    "table.md": "|" + joined("|", "|\n|").replace("\n", "\n|---|---|---|\n", 1),
    "list.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"name": "ours", "tags": ["x"], "items": RECORDS}, indent="\t"),
    "rows.json": json.dumps(TABLE),
    "list.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "list.yaml": yaml.safe_dump({"repositories": RECORDS}),
    "book.xlsx": workbook([["Our inventory"], [], *TABLE], [["Notes", "By"], ["none", "us"]]),
}


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", SAVED)
def test_the_same_list_saved_any_way_gives_the_same_batch(take, name, piped):
    intake = take(files={"-" if piped else name: SAVED[name]})
    assert [(one.subject, one.request.need) for one in intake.requests] == [
        ("github.com/a/b", "web framework"),
        ("github.com/c/d@v1", "queue"),
    ]
    assert [(row.text, row.columns, index) for row, index in intake.rows] == [
        (text, {"Team": team, "Need": need}, index)
        for (team, text, need), index in zip(TABLE[1:], (0, None, 1), strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "l.txt",
            "# x\nflask\n\na/b  # web, api\n- c/d\n1. <https://github.com/e/f>,\n",
            [None, "a/b", "c/d", "e/f"],
        ),
        ("l.txt", "a/b, c/d\ne/f g/h\n", ["a/b", "c/d", "e/f", "g/h"]),
        ("l.txt", "a/b\nask legal, please\nc/d\n", ["a/b", None, "c/d"]),
        ("l.txt", "click\npath\nrich\na/b\n", [None, None, None, "a/b"]),
        (
            "l.md",
            "* [B](https://github.com/a/b) - fast, small\nhttps://github.com/c/d the other\n",
            ["a/b", "c/d"],
        ),
        ("l.csv", "URL\na/b\n", ["a/b"]),
        ("l.csv", "a/b,web\nc/d,cli\n", ["a/b", "c/d"]),
        ("l.csv", "a/b,GitHub\nc/d,GitHub\n", ["a/b", "c/d"]),
        ("l.csv", "Code,CI/CD\na/b,yes\n", ["a/b"]),
        ("l.csv", "owner/name,stars\na/b,1\n", ["a/b"]),
        ("l.csv", "unknown,web\nc/d,web\n", [None, "c/d"]),
        ("l.csv", "What,Where\nB,to do\nD,c/d\n", [None, "c/d"]),
        ("l.csv", "#,REPO URL,licence\n#1,a/b,MIT/ISC\n2,,MIT/ISC\n", ["a/b", None]),
        ("l.csv", "owner,repo\na,b\nc,d\n", ["a/b", "c/d"]),
        ("l.csv", "docs,code\nhttps://b.example.org/en/1,https://github.com/a/b\n", ["a/b"]),
        ("l.csv", 'repo,notes\na/b,"two\nlines, see c/d"\n', ["a/b"]),
        ("l.csv", "团队,仓库地址,需求\n平台,a/b,网页框架\n".encode("gbk"), ["a/b"]),
        ("l.json", '["a/b", {"url": "c/d"}, 7, null]', ["a/b", "c/d", None, None]),
        ("l.json", '{"b": "a/b", "d": "c/d"}', ["a/b", "c/d"]),
        (
            "l.json",
            '[{"full_name": "a/b", "html_url": "https://github.com/a/b", "owner": {"id": 1}}]',
            ["a/b"],
        ),
        ("l.yaml", "web:\n- a/b\ncli:\n- c/d\nlater:\n- ask legal\n", ["a/b", "c/d", None]),
        ("l.yaml", "b:\n  repo: a/b\nd:\n  repo: c/d\n", ["a/b", "c/d"]),
        ("l.yaml", "a/b: web\nc/d:\n  need: cli\n", ["a/b", "c/d"]),
        ("l.yaml", "- &first {repo: a/b}\n- {<<: *first, repo: c/d}\n---\n- e/f\n", ["a/b", "c/d", "e/f"]),
    ],
)
def test_shapes_of_list(names, name, content, expected):
    assert names(name, content) == expected


def test_chinese_text_survives_a_legacy_code_page(take):
    intake = take(files={"l.csv": "仓库,需求\na/b,网页框架\n".encode("gbk")})
    assert intake.requests[0].request.need == "网页框架"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("l.txt", "# c\na/b\n\nbad\n"),
        ("l.csv", 'repo,n\na/b,"x\ny"\nbad,z\n'),
        ("l.json", '[\n"a/b",\n\n"bad"]'),
        ("l.yaml", "# bad\n- a/b\n\n- bad\n"),
        ("l.xlsx", workbook([["repo"], ["a/b"], [], ["bad"]])),
    ],
)
def test_a_bad_row_knows_its_line(take, name, content):
    assert [row.place for row, _ in take(files={name: content}).rows] == [f"{name}:2", f"{name}:4"]


def test_two_repository_columns_need_a_choice(names):
    table = "Upstream,Our fork\na/b,us/b\n"
    with pytest.raises(UsageError, match=r"'Upstream', 'Our fork'.*--column"):
        names("l.csv", table)
    assert [names("l.csv", table, column=one) for one in ("our FORK", "B", "2")] == [["us/b"]] * 3
    with pytest.raises(UsageError, match="no column 'fork'"):
        names("l.csv", table, column="fork")


def test_of_columns_that_agree_the_url_says_which_forge(take):
    intake = take(files={"l.csv": "short,long\na/b,https://gitlab.com/a/b\n"})
    assert intake.requests[0].subject == "gitlab.com/a/b"


def test_links_behind_cells(take):
    rows = [
        ["Project", "Stars"],
        ["Bee", 3.0],
        ['=HYPERLINK("https://github.com/c/d","Dee")', 1.5],
        ["e/f", True],
        ["https://github.com/g/edited", None],
    ]
    links = {"A2": "https://github.com/a/b", "A4": "https://gitlab.com/e/f", "A5": "https://github.com/g/old"}
    intake = take(files={"l.xlsx": workbook(rows, links=links)})
    subjects = ["github.com/a/b", "github.com/c/d", "gitlab.com/e/f", "github.com/g/edited"]
    assert [one.subject for one in intake.requests] == subjects
    assert intake.rows[0][0].columns == {"Stars": "3", "Project": "Bee"}


def test_a_merged_need_belongs_to_each_of_its_rows(take):
    content = workbook(
        [["Ours"], ["repo", "need"], ["a/b", "queue"], ["c/d"], ["e/f"]], merged=["A1:B1", "B3:B4"]
    )
    assert [one.request.need for one in take(files={"l.xlsx": content}).requests] == ["queue", "queue", None]


def test_every_sheet_with_repositories_is_read(take):
    content = workbook([["repo"], ["a/b"]], [["Read me first"], ["Ask us"]], [["url"], ["c/d"]])
    assert [row.place for row, _ in take(files={"l.xlsx": content}).rows] == [
        "l.xlsx [S0]:2",
        "l.xlsx [S2]:2",
    ]


def with_sheet_data(data):
    original, packed = zipfile.ZipFile(io.BytesIO(workbook([["a/b"]]))), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as changed:
        for name in original.namelist():
            changed.writestr(name, re.sub(b"</sheetData>", data + b"</sheetData>", original.read(name)))
    return packed.getvalue()


ALIASES = "a0: &a0 [a/b]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
REFUSED = [
    ("l.txt", "# nothing\n", "No repository"),
    ("l.csv", "a,b\nx,y\n", "none of the columns 'a', 'b'"),
    ("l.csv", 'repo,n\na/b,"open\nc/d,x\n', "line 2: a quote"),
    ("l.csv", "repo" + ",x" * 600, "500 columns"),
    ("l.txt", "a/b\n" * 300_000, "100,000 rows"),
    ("l.json", '[\n"a/b",]', "line 2: not valid JSON"),
    ("l.json", "[" * 100_000, "nested too deeply"),
    ("l.yaml", "[" * 100_000, "nest"),
    ("l.yaml", "repo: a/b\nrepo: c/d\n", "line 2: a key is repeated"),
    ("l.yaml", ALIASES, "aliases"),
    ("l.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "Save it as xlsx"),
    ("l.xlsx", workbook(TABLE)[:500], "not a readable xlsx"),
    ("l.xlsx", with_sheet_data(b'<row r="90000"><c r="SF90000"><v>1</v></c></row>'), "stray cells"),
    ("l.xlsx", with_sheet_data(b'<row r="90000">' + b"<c><v>1</v></c>" * 400 + b"</row>"), "stray cells"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_a_file_is_refused_with_the_cause(names, name, content, message):
    with pytest.raises(UsageError, match=message):
        names(name, content)


def test_a_huge_file_is_refused(names):
    with pytest.raises(UsageError, match="larger than 64 MiB"):
        names("l.txt", bytes(MAX_FILE_BYTES + 1))


KEYS = ["repo", "a/b", "bomFormat", "spdxVersion", "components", "packages", "purl", "dependencies", "x"]
DOCUMENTS = st.recursive(
    st.sampled_from([*KEYS, "pkg:npm/a", "\ud800", "", None, True, 1]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=10,
).map(json.dumps)
TEXTS = st.lists(st.sampled_from([*KEYS, *',;\t|"\n\n#- :']), max_size=20).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.sampled_from(["-", "l.csv", "l.yaml"]), DOCUMENTS | TEXTS | st.binary())
def test_any_file_gives_storable_rows_or_a_usage_error(take, name, content):
    try:
        rows = take(files={name: content}).rows
    except UsageError:
        return
    assert all(row.model_dump_json() and (row.error is None) == (index is not None) for row, index in rows)


@pytest.mark.parametrize(
    "need", ["\x1b[32mServe pages\x1b[0m", "\x1b[32mServe pages!\x1b[0m", "ññ", "\u200b😀"]
)
def test_valid_utf_8_is_never_taken_for_another_encoding(need):
    text = f"repo,need\npallets/flask,{need}\n"
    assert text_of("list.csv", text.encode()) == text
