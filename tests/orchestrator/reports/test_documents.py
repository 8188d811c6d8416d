import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from orchestrator.reports.documents import to_document

PIECES = [
    "`",
    "``",
    "`x`",
    " ",
    "\n",
    "\n\n",
    "<b>",
    "[a](http://b.org)",
    "# ",
    "- ",
    "*",
    "\\",
    "a",
    "\x1b",
    '"',
    "!",
    "(",
    "1.",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@pytest.mark.parametrize("printed", ["result", "result | prose", "result | line", "result ~ (result | code)"])
@given(text=TEXTS)
def test_others_text_stays_text(printed, text):
    document = to_document("{{ " + printed + " }}", text)
    blocks = MarkdownIt().parse(document)
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    assert {part.type for block in blocks for part in block.children or ()} <= {"text", "code_inline"}
    assert "\x1b" not in document


def test_prose_keeps_paragraphs_and_code():
    assert (
        to_document("{{ result | prose }}", "Call `a_b()` and `c`.\n\nThen *go*.")
        == "Call `a_b()` and `c`.\n\nThen \\*go\\*.\n"
    )


def test_front_matter_and_diagrams_cannot_be_broken_out_of():
    assert yaml.safe_load(to_document("title: {{ result | quoted }}", 'a"\n---\nb: <c>')) == {
        "title": 'a" --- b: <c>'
    }
    assert to_document("{{ result | mermaid }}", 'a"]\n```') == "a#34;#93; #96;#96;#96;\n"
