import pytest

from webwitness import Observation
from webwitness_recorder.acting.targets import match_controls, shorten

PAGE = Observation("""url: u

[1 searchbox "Search"] [2 button: Search] [3: Search tips](/tips) [4 textbox "Total:*"]
Post code [5 textbox] | [6 combobox "Sort" options="A"] [7 button: [icon "trash"]] [8 button: 東京の天気]
[table]
| Flight 8 | [10 button: Book]
| Flight 88 | [11 button: Book]
| Flight 99 | Sold out
- ### Bristol
  [20 button: Save]
- [21 button: Save]
  ### Continental
- ### Grand
## Billing
Your address
[30 button: Edit]
## Delivery
Their address
[31 button: Edit]
- Colour
  [40 textbox placeholder="#c320f6"]
  Nickname [41 textbox placeholder="Optional"]
  City
  [42 textbox placeholder="Street"] [43 textbox "City"]
- [50: [img "Ada Moss"] ada](/assign) | [51: ada's issues](/issues)
- Owner * [52 combobox collapsed: Nobody]
[table]
|=  | ITEM | QUANTITY | DELETE?
| Blood panel | [60 textbox = "Blood panel"] | [61 spinbutton = "1"] | [62 checkbox unchecked]
|  | [63 textbox] | [64 spinbutton = "1"] | [65 button: Remove]
[table]
| Other | [66 textbox]
""")


@pytest.mark.parametrize(
    ("target", "ids"),
    [
        ({"role": "textbox", "name": "search"}, ["1"]),
        ({"role": "Button", "name": "Search"}, ["2"]),
        ({"name": "Search"}, ["1", "2"]),
        ({"name": "tips"}, ["3"]),
        ({"name": "TOTAL"}, ["4"]),
        ({"name": "To"}, []),
        ({"name": "Post code"}, ["5"]),
        ({"role": "select"}, ["6", "52"]),
        ({"name": "trash"}, ["7"]),
        ({"name": "天気"}, ["8"]),
        ({"id": 10}, ["10"]),
        ({"id": 10, "name": "Save"}, []),
        ({"name": "Book", "near": "Flight 8"}, ["10"]),
        ({"name": "Book", "near": "Flight 88"}, ["11"]),
        ({"name": "Book", "near": "Flight 99"}, []),
        ({"name": "Save", "near": "Continental"}, ["21"]),
        ({"name": "Save", "near": "Grand"}, []),
        ({"name": "Edit", "near": "Delivery"}, ["31"]),
        ({"name": "Edit", "near": "address"}, ["30", "31"]),
        ({"name": "Colour"}, ["40"]),
        ({"name": "Nickname"}, ["41"]),
        ({"name": "City"}, ["43"]),
        ({"name": "ada"}, ["50"]),
        ({"name": "Owner"}, ["52"]),
        ({"name": "Item"}, ["60", "63"]),
        ({"name": "Quantity", "near": "Blood panel"}, ["61"]),
        ({"name": "Delete"}, ["62"]),
    ],
)
def test_a_target_matches_the_controls_that_a_reader_would_mean(target, ids):
    assert [mark.id for _, mark in match_controls(PAGE, target)[1]] == ids


def test_shortening_never_leaves_half_a_word():
    assert shorten("the secret zebra42", 14) == "the secret…"
    assert shorten("東京の天気はzebra42です", 9) == "東京の天気は…"
