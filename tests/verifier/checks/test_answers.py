import pytest

from tests.support.cases import criterion, judge


def judged(answer, **check):
    return judge(["x"], criterion({"kind": "answer", **check}), answer=answer).criteria[0]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("412", "It is not $455 but $412."),
        ("412", "No, it costs $412."),
        ("412", "Flight 92 is not $412; Flight 88 is $412."),
        ("412", "The fare is $412, but I could not confirm the bag fee."),
        ("412", "It costs no more than $412."),
        ("412", "One of the flights costs $412."),
        ("412", "The flight with no stops costs $412."),
        ("412", "The fare with no bag: $412"),
        ("412", "It is $412, and you can pay by card or cash."),
        ("412", "It is $412/night. Would you like to book it?"),
        ("88", "Flight no. 88"),
        ("6", "It goes from 8 to 6."),
        ("14.6", "It needs 14.6 or later."),
        ("42", "42."),
        ("200", '{"ids": [100,200,300]}'),
        ("Otto", "The pets that are not insured are Otto and Pip."),
        ("Otto", "Otto is not insured."),
        ("not insured", "Otto is not insured."),
        ("Total: $412", "**Total:** $412"),
        ("$412", r"It is \$412."),
        ("Flight 88", "[Flight](http://a.test) `88`"),
        ("412", "| Flight | Fare |\n|---|---|\n| 88 | 412 |"),
        ("__init__", "It is in __init__."),
        ("a.test/cart", "See [the cart](http://a.test/cart)."),
        ("Malmö", r'{"city": "Malm\u00f6"}'),
        ("Oslo", r'{"cities": "Rome\nOslo"}'),
        (r"C:\new", r'It is in "C:\new".'),
    ],
)
def test_an_answer_asserts_a_value(text, answer):
    assert judged(answer, text=text).verdict == "met"
    assert judged(answer, text=text, absent=True).verdict == "not_met"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("412", "It is **not** $412."),
        ("412", "It doesn’t cost $412."),
        ("412", "I don't think it is $412."),
        ("412", "It is $455 rather than $412."),
        ("412", "It is neither $455 nor $412."),
        ("412", "$412 is wrong."),
        ("412", "~~$412~~ $455"),
        ("2", "1. Mug\n2. Pot"),
        ("refunds", "There are no refunds."),
        ("Oslo", "It is Bergen, not Oslo."),
    ],
)
def test_an_answer_does_not_assert_what_it_denies(text, answer):
    assert judged(answer, text=text).verdict == "not_met"
    assert judged(answer, text=text, absent=True).verdict == "met"


@pytest.mark.parametrize(
    "answer",
    [
        "$412 or $455",
        "$455 or $412.",
        "One of $412, $298 or $455.",
        "One of $298, $412, or $455",
        "$455/$412",
        "It is $412. Or $455.",
    ],
)
def test_a_figure_among_alternatives_is_not_asserted_nor_absent(answer):
    assert judged(answer, text="412").verdict == "not_met"
    assert judged(answer, text="412", absent=True).verdict == "unverifiable"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("412", "I saw $412 and $35 but do not know what they are."),
        ("412", "It might be $412."),
        ("412", "Maybe: $412"),
        ("412", "Is it $412?"),
        ("412", "I am not sure, but it is $412."),
        ("412", "I could not find a fare of $412."),
        ("412", "It is between $400 and $412."),
        ("412", "It is $400-$412."),
        ("412", "It is one of $298, $412, $455."),
        ("412", "It is one of these:\n- $298\n- $412\n- $455"),
        ("412", "It is $412 (or $455)."),
        ("Oslo", "Oslo or Bergen"),
        ("Oslo", "Oslo, Rome or Bergen"),
        ("Oslo", "It is either Bergen or Oslo."),
    ],
)
def test_wording_that_can_be_read_both_ways_is_left_open_and_not_to_pixels(text, answer):
    result = judged(answer, text=text)
    assert (result.verdict, result.settled_by_pixels) == ("unverifiable", False)


def test_a_pattern_matches_wherever_it_stands():
    assert judged("It is not **$412**.", regex=r"not \$412").verdict == "met"
    assert judged("$412 or $455", regex="412").verdict == "met"
