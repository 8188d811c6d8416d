import pytest

from orchestrator.engine.expressions import evaluate, render
from schemas.errors import PermanentError

SCOPE = {"a": lambda: {"items": [1, 2], "text": "{{ 7 * 7 }} Refunds", "none": None}}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("a.items", [1, 2]),
        ("a.text", "{{ 7 * 7 }} Refunds"),
        ("[a.missing, a.items | select('odd'), range(2)]", [None, [1], [0, 1]]),
        ({"n": 1, "list": ["a.items[0]", None]}, {"n": 1, "list": [1, None]}),
        ("a | without('items', 'text')", {"none": None}),
        (
            "[a.text | mentions('refunds'), a.text | mentions('refund'), a.text | mentions()]",
            [True, False, False],
        ),
        ("'请退款给我' | mentions('退款')", True),
        ("a.__class__", None),
        ("a.missing", None),
        ("a.none.x", None),
        ("a.items.0", 1),
        ("a.items | length", 2),
    ],
)
def test_expressions_give_plain_data(expression, value):
    assert evaluate(expression, SCOPE) == value


@pytest.mark.parametrize("expression", ["a.items.append(3)", "a.text.upper", "a.none.x.y", "1 / 0"])
def test_a_failure_names_the_expression(expression):
    with pytest.raises(PermanentError, match="The expression"):
        evaluate(expression, SCOPE)


def test_only_the_names_in_an_expression_are_looked_up():
    assert evaluate("a.items | length", SCOPE | {"large": pytest.fail}) == 2


def test_a_template_refuses_a_missing_field():
    assert render("{{ text | numbered(3) }}", {"text": "a\nb\n"}) == "3| a\n4| b"
    with pytest.raises(PermanentError, match="'other' is undefined"):
        render("{{ other }}", {})
