import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webwitness.secrets.masks import MASK, Secrets
from webwitness.secrets.names import names_secret, secret_entries


def redact(text, *secrets):
    return Secrets(secrets).redact(text).replace(MASK, "*")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("aZ9 &<\"'%+/\\[é東", min_size=2, max_size=10).map(lambda middle: f"p{middle}7"))
def test_a_secret_is_found_in_each_spelling_that_a_page_gives_it(secret):
    spellings = (secret, secret.upper(), html.escape(secret), quote(secret), quote_plus(secret))
    encoded = (json.dumps(secret)[1:-1], base64.b64encode(secret.encode()).decode(), secret.encode().hex())
    for spelling in (*spellings, *encoded):
        assert redact(f"({spelling})", secret) == "(*)"


@pytest.mark.parametrize("user", ["ada", "adam", "adams"])
def test_a_secret_is_found_inside_a_basic_login(user):
    assert (
        redact(f"Basic {base64.b64encode(f'{user}:zebra9quilt'.encode()).decode()}", "zebra9quilt")
        == "Basic *"
    )


@pytest.mark.parametrize(
    ("secret", "text", "stored"),
    [
        ("admin", "Site administration, /admin/users, %2Fadmin", "Site administration, /*/users, %2F*"),
        ("password", "Password: password", "Password: *"),
        ("administrator", "All administrators", "All *"),
        ("pass1", "pass123", "*"),
        ("737", "CVC 737, $1,737.00, 17370, B737", "CVC *, $1,737.00, 17370, B737"),
        ("4242424242424242", "4242 4242-4242 4242", "*"),
        ("4242 4242 4242 4242", "4242424242424242", "*"),
        ("481935", "Code\n4 | 8 | 1 | 9 | 3 | 5", "Code\n*"),
        ("12", "$412 or 12", "$412 or 12"),
        ("correct horse battery", "is correct horse…, correct?", "is *…, correct?"),
    ],
)
def test_a_mask_gives_nothing_away_and_spares_ordinary_words(secret, text, stored):
    assert redact(text, secret) == stored


def test_a_secret_that_holds_another_is_masked_whole():
    assert redact("pass-port9", "pass", "pass-port9") == "*"


NAMES = """refresh_token id_token private_token session_token reset_token x-api-key access_key
secret_key key sig X-Amz-Signature auth jwt sessionid
accessToken user[password] client_secret PHPSESSID"""


@pytest.mark.parametrize("name", NAMES.split())
@pytest.mark.parametrize("lead", "?#&")
def test_a_token_in_an_address_is_known_by_its_name(name, lead):
    assert redact(f"https://h.test/{lead}{name}=AAAAAAAAAA&page=2") == f"https://h.test/{lead}{name}=*&page=2"


@pytest.mark.parametrize(
    "address",
    [
        "https://ada:{}@h.test/",
        "/login?next=%2Fcb%3Faccess_token%3D{}%26page%3D2",
        "/login?next=/cb?token={}",
        "/a?b=1&amp;token={}",
        "/a;jsessionid={}",
        "/cb?code={}",
        "[1: Keys](/x?token={0}) and (see /y?token={0})",
        "/password-reset/{}/",
    ],
)
def test_a_token_in_an_address_is_known_by_its_place(address):
    assert redact(address.format("9f3Kd82hsQ71mZx0pLw4")) == address.format("*")


@pytest.mark.parametrize(
    "address",
    [
        "/s?keyword=headphones2026&author=AdaLovelace1815&sort_key=created_at&key=PROJ-123",
        "/s?code=SAVE20&country_code=NO&auth=login&max_tokens=4096&passengers=2&shipping=express",
        "/t?ticket=INC0012345&session=keynote-2026&assessment=midterm-2026&code=SUMMER2026",
        "/order/confirmation/112233445566778899?authority=Westminster&session_user=ada1815@h.test",
        "/commit/d4abc18d4abc18d4abc18d4abc18",
        "/login/how-to-sign-in-in-2026 or mailto:ada@h.test",
    ],
)
def test_an_ordinary_address_stays_whole(address):
    assert redact(address) == address


def test_a_value_with_brackets_is_masked_whole():
    assert (
        redact(r"/a?password=ab(Qq8w) [1: Go](/a?password=ab(Qq8w\))")
        == "/a?password=* [1: Go](/a?password=*)"
    )


def test_a_tasks_own_secret_fields_may_be_lists_or_logins():
    fields = {
        "passwords": ["a1b", "c2d"],
        "login": {"cookie": "sid=8f14e45f"},
        "max_token": 412,
        "cookies": "allowed",
    }
    assert [value for _, value in secret_entries(fields)] == ["a1b", "c2d", "sid=8f14e45f"]


def test_a_sites_token_is_sought_in_text_unless_it_is_a_word():
    secrets = Secrets()
    secrets.meet(["expired", "Notifications", "8f14e45fceea167a", "ab-12-cd-34"])
    text = "Notifications expired: id8f14e45fceea167a ab-12-cd-34"
    assert secrets.redact(text) == f"Notifications expired: {MASK} {MASK}"


def test_words_about_a_secret_do_not_name_one():
    assert all(map(names_secret, ["Password *", "new_password2", "PIN", "cardnumber", "API key", "Token"]))
    assert not any(
        map(names_secret, ["API key name", "Password hint", "Shipping", "Secretary", "Name on credit card"])
    )


def test_redacting_json_keeps_an_actions_type_and_masks_by_name():
    action = {"type": "click", "text": ["click", 1], "pin": 12}
    assert Secrets(["click"]).redact_json(action) == {"type": "click", "text": [MASK, 1], "pin": MASK}
