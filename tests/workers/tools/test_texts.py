from hypothesis import given
from hypothesis import strategies as st

from workers.tools.registry import find_tool


def split(text, limit=100):
    return find_tool("split_text").call({"text": text, "max_characters": limit}, None)["sections"]


def test_sections_follow_headings_outside_code():
    sections = split("Before\n# One\n```\n# comment\n```\n## Empty\n\n## Two\n" + "word " * 30)
    assert [section["title"] for section in sections] == ["", "One", "Two (1/2)", "Two (2/2)"]


@given(st.lists(st.sampled_from(["word", "x" * 130, " ", "\n", "\n\n"]), max_size=80).map("".join))
def test_no_text_is_lost_and_no_section_is_too_long(text):
    texts = [section["text"] for section in split(text)]
    assert "".join("".join(texts).split()) == "".join(text.split())
    assert all(len(one) <= 100 for one in texts)


def test_quotations_must_be_in_the_text():
    notes = [{"statement": "s", "quote": quote} for quote in ("is very\n old", "is very new", "")]
    checked = find_tool("check_quotes").call({"text": "Tea is very old.", "notes": notes}, None)
    assert (checked["notes"], len(checked["problems"])) == (notes[:1], 2)
