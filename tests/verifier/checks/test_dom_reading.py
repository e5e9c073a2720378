import pytest

from tests.support.cases import judged, observation

CARDS = """\
# Hotels
- ### Hotel Bristol
  Free cancellation | [struck: $150] $120
  - Pool
- ### Hotel Continental
  $185
  12 Storgata
  Oslo
- ### Hotel Bristol Garden
  $99"""
FARES = """\
[table "Autumn"]
|= Flight | Stops | Fare | Fare class
| [4: Flight 88](/flights/88) | Nonstop | [struck: $499] $412 | Basic
| Flight 881 | 1 stop | $380 | Flex
| Flight 92 | Sold out | [merged] | Flex"""
SALES = """\
[table]
|= Region | 2025 | [merged] | 2026 | [merged]
|= Region | Q1 | Q2 | Q1 | Q2
| North | 10 | 20 | 30 | 40
|= Abroad | [merged] | [merged] | [merged] | [merged]
| North East | 11 | 21 | 31 | 41
[table]
| Plan | Price
| Pro | $9"""
BOXES = """\
Total | $4
Plan | Month | Year
- Solo | $9 | $90
- Team | $10 | $100
Early | Late
Oslo | 06:00 | 21:00"""
FIELDS = """\
- Status | Shipped
  Carrier | PostNord
  Payment | Pending
- ### Jacket
  Colour | Moss green
  Material | Merino
  Lining | Wool"""
MATRIX = """\
[table]
|= Event | Email | Push
| Reply | [1 checkbox "Notify" checked] | [2 checkbox "Notify" unchecked]"""
FORM = """\
[1: Nonstop](/help) [2 checkbox "Nonstop only" checked]
[3 checkbox "Bags" unchecked] [4 checkbox "Bags included" checked]
[5 textbox "To: *" = "Oslo" required] [6 textbox "From" placeholder="Bergen"] [7 textbox "Password" masked]
[8 combobox "Sort" = "Price: low to high" options="Name","Price: low to high"]
[9 listbox "Extras" = "Bag","Meal"] [10 button disabled: Pay] [note ascending: Fare]
[11 checkbox checked] Remember me
[17 link active: Reviews](#r)
[15 checkbox checked] Pool | [16 checkbox unchecked] Sauna
[hidden: [12 checkbox "Secret" checked]]
- Bristol
  [13 checkbox "Compare" checked]
- Continental
  [14 checkbox "Compare" unchecked]
- Mug
  [18 spinbutton = "5" field="form-0-boxQuantity"] | [19 button: Update]
[table]
|= Item | In stock | Reserved
| Kettle | [20 spinbutton = "24"] | [21 spinbutton = "3"]
| Stove | [22 spinbutton = "7"] | [23 spinbutton = "3"]
[24 textbox "Tag" = "New"]
[table]
|= Item | Tag
| Lamp | [25 textbox = "Old"]"""


@pytest.mark.parametrize(
    ("body", "text", "verdict"),
    [
        ("[struck: $499] $412", "$499", "not_met"),
        ("[hidden: $499]", "$499", "not_met"),
        ("[hidden sr-only: $499]", "$499", "unverifiable"),
        ('[img "Sold out"]', "Sold out", "unverifiable"),
        ('[1 textbox "Coupon"]', "Coupon", "unverifiable"),
        ('[1 textbox placeholder="Coupon"]', "Coupon", "met"),
        ('[1 button "Saved": ✓]', "Saved", "not_met"),
        ('[note title="Saved": ✓]', "Saved", "not_met"),
        ('Ada [1 button "Star"] Lunch', "Ada Lunch", "met"),
        ("[1: Book](/flights/88)", "flights/88", "not_met"),
        ('[1 combobox "Sort" = "Price" options="Name","Price"]', "Name", "not_met"),
        ('[1 combobox "Sort" = "Price" options="Name","Price"]', "Price", "met"),
        ('[1 listbox "Sort" = "Price" options="Name","Price"]', "Name", "met"),
        ('[1 checkbox "A" checked]', "checked", "not_met"),
        ("10[sup: 3]", "103", "not_met"),
        ("10[sup: 3]", "10³", "met"),
        ("| 7 | 412", "412", "met"),
        ("nothing", "Fares", "met"),
        ("nothing", "shop.test", "not_met"),
        (CARDS, "12 Storgata Oslo", "met"),
        (CARDS, "Oslo Hotel Bristol", "not_met"),
    ],
)
def test_a_text_check_sees_what_the_page_says_now(body, text, verdict):
    assert judged(body, text=text).verdict == verdict


@pytest.mark.parametrize(
    "check",
    [
        {"kind": "cell", "row": "A", "column": "B", "text": "1"},
        {"kind": "control", "label": "A", "value": "1"},
    ],
)
def test_imported_text_may_lack_the_marks_that_a_check_needs(check):
    assert judged(observation("A 1", header="source: another tool\n"), **check).verdict == "unverifiable"


def test_an_event_is_evidence_but_its_kind_is_not():
    state = observation("x", header='event: toast "Search \\"Oslo\\" saved"\n')
    assert judged(state, text='"Oslo" saved').citations[0].source == "event"
    assert judged(state, text="toast").verdict == "not_met"


def test_a_copy_is_evidence_only_for_a_check_that_names_the_clipboard():
    state = observation("x", header='event: clipboard "pub_1A2B"\n')
    assert judged(state, regex="clipboard.*pub_1A2B|copied").verdict == "met"
    assert judged(state, text="pub_1A2B", near="clipboard").verdict == "met"
    assert judged(state, text="pub_1A2B").verdict == "not_met"


@pytest.mark.parametrize(
    ("body", "text", "near", "verdict"),
    [
        (CARDS, "$120", "Hotel Bristol", "met"),
        (CARDS, "Pool", "Hotel Bristol", "met"),
        (CARDS, "Hotel Continental", "$185", "met"),
        (CARDS, "$185", "Hotel Bristol", "not_met"),
        (CARDS, "$150", "Hotel Bristol", "not_met"),
        (CARDS, "$99", "Hotel Bristol", "not_met"),
        (CARDS, "Free cancellation", "Hotel Continental", "not_met"),
        (FARES, "$412", "Flight 88", "met"),
        (FARES, "Fare", "Flight 88", "met"),
        (FARES, "$380", "Fare", "met"),
        (FARES, "$380", "Autumn", "met"),
        (FARES, "$380", "Stops", "not_met"),
        (FARES, "$380", "Flight 88", "not_met"),
        ("- Results\n  " + FARES.replace("\n", "\n  "), "Flex", "Flight 88", "not_met"),
        ("## Bristol\nQuiet\n$120\n## Grand\n$185", "$120", "Bristol", "met"),
        ("## Bristol\nQuiet\n## Grand\n$185", "$185", "Bristol", "not_met"),
        ("- ## Bristol\n  Quiet\n  ## Grand\n  $185", "$185", "Bristol", "not_met"),
        ("- Sale\n  ## Bristol\n  Quiet", "Sale", "Bristol", "met"),
        ("Bristol\nGrand\n$185", "$185", "Bristol", "unverifiable"),
        ("- Alpha: Ready\n  Beta: Late", "Late", "Alpha", "not_met"),
        ("- Order 12: two items\n  Status: Late", "Late", "Order 12", "met"),
        ("Alpha: Ready | Beta: Late", "Late", "Alpha", "not_met"),
        ("- [covered: Status] | Sent\n  [covered: Paid] | [covered: No]", "No", "Status", "unverifiable"),
        (FIELDS, "Shipped", "Status", "met"),
        (FIELDS, "Pending", "Status", "unverifiable"),
        (FIELDS, "Shipped", "Payment", "not_met"),
        (FIELDS, "Merino", "Colour", "not_met"),
        (FIELDS, "Merino", "Moss green", "met"),
        (FIELDS, "Merino", "Jacket", "met"),
        (FIELDS, "Wool", "Material", "not_met"),
        ("- Hotel Bristol | Oslo\n  Price | $120", "$120", "Hotel Bristol", "unverifiable"),
        ("- [1: Bristol](/b) | Oslo\n  Price | $120", "$120", "Bristol", "met"),
        ("- Bristol | Oslo\n  Price | $120\n- Grand | Bergen\n  Price | $99", "$120", "Bristol", "met"),
        ("- Bristol | $120\n  Quiet | Pool\n- Grand | $99\n  Central | Gym", "Gym", "Grand", "unverifiable"),
        (SALES, "40", "2026", "met"),
        ('- [dialog "Cart"]\n  Bristol\n  Grand\n  $185', "$185", "Bristol", "unverifiable"),
        ("- Bristol\n" + "  more\n" * 50 + "  $185", "$185", "Bristol", "not_met"),
        ("- Flight 88 | $500\n  Others from $412", "$412", "Flight 88", "unverifiable"),
        ("- Flight 88 | $500\n  Others from $412", "412", "Flight 88", "unverifiable"),
        ("- pro | Sold out\n- pro max | $5", "$5", "Pro", "not_met"),
        ("- Pro (new) | Sold out\n- Pro+ (new) | $5", "$5", "Pro", "not_met"),
        ('[1 radio "Pro" checked] $9\nPro Max $5', "$5", "Pro", "not_met"),
        ("[1: Pro](/)\n## Offers\nPro Max | $5", "$5", "Pro", "unverifiable"),
        ("- Ada wrote:\n  Approved\n  Bob wrote:\n  Rejected", "Rejected", "Ada", "not_met"),
        ("- Ada wrote:\n  Approved\n  Bob wrote:\n  Rejected", "Rejected", "Bob", "met"),
        ("- Ada\n  Approved\n  - Bob\n    Rejected", "Rejected", "Ada", "not_met"),
        ("- Plan Gold\n  Backup Off", "Off", "Plan", "unverifiable"),
        ("- Plan Gold\n  Backup Off", "Gold", "Backup", "unverifiable"),
        ("- Status\n  Shipped\n  Payment\n  Pending", "Pending", "Status", "unverifiable"),
        ("- Status\n  Shipped\n  Payment\n  Pending", "Pending", "Payment", "met"),
        ("- 59\n  Orders\n  30\n  Refunds", "59", "Orders", "met"),
        ("- 59\n  Orders\n  30\n  Refunds", "30", "Orders", "not_met"),
        ("[table]\n| Status | Payment\n| Shipped | Pending", "Shipped", "Status", "unverifiable"),
        ("[table]\n| Status | Payment\n| Shipped | Pending", "Pending", "Status", "not_met"),
        ("Status | Payment\nShipped | Pending", "Shipped", "Status", "unverifiable"),
        ("- - Hotel Bristol | Oslo\n  - Price | $412", "$412", "Hotel Bristol", "unverifiable"),
        ("# Jacket\nSold out\n## Related\n- Sock | In stock", "In stock", "Jacket", "unverifiable"),
        ("- ### Sock\n  Goes well with the Jacket\n  $9", "$9", "Jacket", "unverifiable"),
        ('- [1 button "Close"] | $5', "$5", "Close", "met"),
        ("Flight 92 | $412", "$412", "Flight 88", "unverifiable"),
        ("Flight 92 | $500", "$412", "Flight 88", "not_met"),
        (["Flight 88 | $412", "Flight 92 | $412"], "$500", "Flight 88", "not_met"),
        ("- Flight 88 | 2 stops\n  $412", "412", "Flight 88", "met"),
        ("- 1. Bristol\n  97", "97", "Bristol", "met"),
        ("Flight 88 is $500, Flight 92 is $412", "$412", "Flight 88", "not_met"),
        ("Flight 88 is $500, Flight 92 is $412", "$412", "Flight 92", "met"),
        ("$500 on Flight 88, $412 on Flight 92", "$412", "Flight 88", "not_met"),
        ("$500 on Flight 88, $412 on Flight 92", "$412", "Flight 92", "met"),
    ],
)
def test_near_means_the_same_line_row_card_or_section(body, text, near, verdict):
    assert judged(body, text=text, near=near).verdict == verdict


def test_a_miss_cites_what_was_there_instead():
    result = judged(FARES, text="$400", near="Flight 88")
    assert '"Flight 88" has "$412" instead' in result.reason
    (citation,) = result.citations
    assert citation.quote in observation(FARES).text.split("\n")[citation.line - 1]
    assert "struck through" in judged(FARES, text="$499").reason


def test_a_quote_from_a_long_line_is_the_part_with_the_match():
    quote = judged("word " * 500 + "$412 " + "word " * 500, text="$412").citations[0].quote
    assert "$412" in quote
    assert len(quote) < 300


@pytest.mark.parametrize(
    ("body", "row", "column", "text", "verdict"),
    [
        (FARES, "Flight 88", "Fare", "$412", "met"),
        (FARES, "Flight 88", "Fare", "$499", "not_met"),
        (FARES, "Flight 88", "Fare", "Basic", "not_met"),
        (FARES, "Flight 88", "Stops", "$412", "not_met"),
        (FARES, "Flight 88", "Fare", "$380", "not_met"),
        (FARES, "Flight 92", "Fare", "Sold out", "met"),
        (SALES, "North", "2026 Q1", "30", "met"),
        (SALES, "North", "2026 Q1", "10", "not_met"),
        (SALES, "North", "2026", "40", "met"),
        (SALES, "North", "2026 Q1", "31", "not_met"),
        (SALES, "North East", "2026 Q1", "31", "met"),
        (SALES, "Pro", "Price", "$9", "met"),
        (SALES, "Pro", "2025", "$9", "unverifiable"),
        (BOXES, "Team", "Year", "$100", "met"),
        (BOXES, "Team", "Month", "$100", "not_met"),
        (BOXES, "Oslo", "Late", "21:00", "met"),
    ],
)
def test_a_cell_is_found_by_its_row_and_column(body, row, column, text, verdict):
    assert judged(body, kind="cell", row=row, column=column, text=text).verdict == verdict


@pytest.mark.parametrize(
    ("label", "wanted", "verdict"),
    [
        ("Nonstop", {"state": "checked"}, "met"),
        ("Bags", {"state": "checked"}, "not_met"),
        ("Bags", {"state": "unchecked"}, "met"),
        ("To", {"value": "oslo", "state": "required"}, "met"),
        ("To:", {"regex": "^Os"}, "met"),
        ("From", {"value": "Bergen"}, "not_met"),
        ("From", {"value": ""}, "met"),
        ("Password", {"value": "hunter2"}, "unverifiable"),
        ("Sort", {"value": "Price"}, "not_met"),
        ("Sort", {"value": "Name"}, "not_met"),
        ("Extras", {"value": "Meal"}, "met"),
        ("Pay", {"state": "disabled"}, "met"),
        ("Pay", {"state": "enabled"}, "not_met"),
        ("Fare", {"state": "ascending"}, "met"),
        ("Remember me", {"state": "checked"}, "met"),
        ("Reviews", {"state": "selected"}, "met"),
        ("Sauna", {"state": "unchecked"}, "met"),
        ("Secret", {"state": "checked"}, "not_met"),
        ("Compare", {"state": "checked"}, "unverifiable"),
        ("Compare", {"state": "checked", "near": "Bristol"}, "met"),
        ("Compare", {"state": "checked", "near": "Continental"}, "not_met"),
        ("Cancel", {"absent": True}, "met"),
        ("Quantity", {"value": "5", "near": "Mug"}, "met"),
        ("In stock", {"value": "24", "near": "Kettle"}, "met"),
        ("In stock", {"value": "24", "near": "Stove"}, "not_met"),
        ("In stock", {"value": "3", "near": "Kettle"}, "not_met"),
        ("In stock", {"value": "24"}, "unverifiable"),
        ("Reserved", {"value": "3"}, "met"),
        ("Tag", {"value": "New"}, "met"),
        ("Tag", {"value": "Old", "near": "Lamp"}, "met"),
    ],
)
def test_a_control_is_found_by_its_label(label, wanted, verdict):
    assert judged(FORM, kind="control", label=label, **wanted).verdict == verdict


@pytest.mark.parametrize(
    ("body", "check", "verdict"),
    [
        ('[1 checkbox "Send me news" checked]', {"label": "Send news", "state": "checked"}, "unverifiable"),
        ("[1 checkbox checked]", {"label": "News", "state": "checked"}, "unverifiable"),
        ("News | On", {"label": "News", "state": "checked"}, "unverifiable"),
        ("News | On", {"label": "News", "state": "checked", "absent": True}, "unverifiable"),
        ('[1 textbox "Town" = "Oslo"]', {"label": "City", "value": "Oslo"}, "unverifiable"),
        ('[1 textbox "Town" = "Rome"]', {"label": "City", "value": "Oslo"}, "not_met"),
        ('[1 checkbox "Terms" checked]', {"label": "News", "state": "checked"}, "not_met"),
        ("- News\n  Once a week\n  [1 switch checked]", {"label": "News", "state": "checked"}, "met"),
        (MATRIX, {"label": "Notify", "near": "Push", "state": "checked"}, "not_met"),
        (MATRIX, {"label": "Notify", "near": "Email", "state": "checked"}, "met"),
    ],
)
def test_a_control_that_may_go_by_another_name_is_not_a_sure_miss(body, check, verdict):
    assert judged(body, kind="control", **check).verdict == verdict


def test_a_subject_that_an_earlier_state_showed_is_surely_gone():
    states = ["Flight 88 | $412", "Flight 92 | $412"]
    assert judged(states, text="$412", near="Flight 88", when="final").verdict == "not_met"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        *(
            (text, True)
            for text in (
                "/shop/blue-mug_28",
                "blue-mug_28/",
                "q=São Paulo",
                "sort=price&q=S%C3%A3o%20Paulo",
                "/blue-mug_28?sort=price",
                "next=/checkout",
                "lang=c++",
                "sort=",
                "price",
                "example.com/shop",
                "https://www.example.com:443/shop",
                "#/reviews",
                "/reviews?page=2",
            )
        ),
        *(
            (text, False)
            for text in (
                "/blue-mug",
                "/sho",
                "/checkout",
                "/shop?sort=price",
                "sort=pri",
                "ort=price",
                "q=São",
                "lang=c",
                "sort=price&q=Rio",
                "ample.com",
                "example.com/blue-mug_28",
                "http://www.example.com/shop",
                "#/review",
                "/",
            )
        ),
    ],
)
def test_an_address_has_whole_segments_and_parameters(text, found):
    query = "q=S%C3%A3o+Paulo&sort=price&next=%2Fcheckout&lang=c%2B%2B"
    state = observation("x", url=f"https://www.example.com/shop/blue-mug_28/?{query}#/reviews?page=2")
    assert judged(state, kind="url", text=text).verdict == ("met" if found else "not_met")
