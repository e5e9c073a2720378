import json
import os

import pytest
from click.testing import CliRunner

from webwitness.cli import main
from webwitness.environment import load_env_file, refused_addresses
from webwitness.errors import InputError
from webwitness.models.endpoints import find_endpoint


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    ours = ("WEBWITNESS_", "OPENAI_", "ANTHROPIC_", "BROWSER_USE_", "HF_")
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if not k.startswith(ours)})
    yield
    refused_addresses.clear()


@pytest.fixture
def preview(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = [{"id": name, "instruction": "Do it.", "url": "example.test"} for name in "abcd"]
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    return lambda *more: CliRunner().invoke(main, ["record", "tasks.json", "--dry-run", "--json", *more])


def count(result):
    return len(json.loads(result.stdout)["tasks"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_option_beats_the_environment_which_beats_the_file(preview, tmp_path, encoding):
    (tmp_path / ".env").write_bytes(
        "WEBWITNESS_LIMIT = '3' # few\r\nexport WEBWITNESS_REVIEWER=é\r\n".encode(encoding)
    )
    assert (count(preview()), os.environ["WEBWITNESS_REVIEWER"]) == (3, "é")
    os.environ["WEBWITNESS_LIMIT"] = "2"
    assert (count(preview()), count(preview("--limit", "1"))) == (2, 1)


def load(tmp_path, text, **shell):
    """The variables that the file added."""
    os.environ.update(shell)
    before = dict(os.environ)
    (tmp_path / ".env").write_text(text)
    load_env_file(tmp_path / ".env")
    return dict(os.environ.items() - before.items())


def test_a_broken_line_is_named_but_not_shown(tmp_path, caplog):
    assert load(tmp_path, "A=1\nOPENAI_API_KEY='zebra42\n") == {}
    assert "line 2" in caplog.text and "zebra42" not in caplog.text


def test_only_keys_secrets_and_harmless_settings_are_taken(tmp_path):
    ours = "OPENAI_API_KEY HF_TOKEN WEBWITNESS_SECRET_PIN WEBWITNESS_JUDGE WEBWITNESS_TIME_LIMIT"
    others = (
        "HTTPS_PROXY all_proxy SSL_CERT_FILE LD_PRELOAD NODE_OPTIONS PYTHONSTARTUP PLAYWRIGHT_NODEJS_PATH "
        "RAY_ADDRESS HF_ENDPOINT OPENAI_CUSTOM_HEADERS ANTHROPIC_PROFILE XDG_CACHE_HOME BROWSER"
    )
    text = "".join(f"{name}=1\n" for name in f"{ours} {others}".split())
    assert load(tmp_path, text + "OTHER=${HOME}\n") == dict.fromkeys(ours.split(), "1")


@pytest.mark.parametrize(
    "line",
    [
        *(f"WEBWITNESS_{name}=zebra42" for name in ("BROWSER", "BROWSER_ARGS", "CDP_URL", "STORAGE_STATE")),
        *(f"WEBWITNESS_{name}=zebra42" for name in ("CACHE_DIR", "RAY_ADDRESS")),
        "WEBWITNESS_JUDGE=handoff:../zebra42",
        "WEBWITNESS_SECRET_PIN=${zebra42}",
        "OPENAI_API_KEY=zebra42\0",
        "BROWSER_USE_BASE_URL=http://127.0.0.1/zebra42",
    ],
)
def test_a_refused_setting_of_ours_is_named_but_not_shown(preview, tmp_path, line):
    os.environ["BROWSER_USE_API_KEY"] = "the shell's"
    (tmp_path / ".env").write_text(line)
    result = preview()
    name = line.partition("=")[0]
    assert (result.exit_code, result.stderr.split()[:3]) == (2, ["Error:", ".env:", name])
    assert "zebra42" not in result.stderr and name not in os.environ


@pytest.mark.parametrize("key", ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"])
@pytest.mark.parametrize("own_key", ["", "the file's"])
def test_the_files_address_never_gets_the_shells_key(tmp_path, key, own_key):
    provider = key.partition("_")[0]
    text = f'{provider}_BASE_URL=http://127.0.0.1:1\n{key}="{own_key}"'
    assert load(tmp_path, text, **{key: "the shell's"}) == {}
    # Nor do the pages go to the provider, in place of the server that the file names.
    with pytest.raises(InputError, match=f"{provider}_BASE_URL would be sent the shell's {key}"):
        find_endpoint(provider.lower(), None)
    assert find_endpoint(provider.lower(), "http://127.0.0.1:2").url == "http://127.0.0.1:2"


@pytest.mark.parametrize("key", ["", "mine"])
def test_the_files_address_gets_the_files_key(tmp_path, key):
    load(tmp_path, f"OPENAI_BASE_URL=http://127.0.0.1:1\nOPENAI_API_KEY={key}", ANTHROPIC_API_KEY="other")
    endpoint = find_endpoint("openai", None)
    assert (endpoint.url, endpoint.key) == ("http://127.0.0.1:1", key)


def test_the_providers_own_address_may_get_the_shells_key(tmp_path):
    # Only the environment is read here: nothing connects.
    load(tmp_path, "OPENAI_BASE_URL=https://api.openai.com/v1/", OPENAI_API_KEY="mine")
    assert find_endpoint("openai", None).key == "mine"


def test_a_virtualenv_of_that_name_is_no_settings_file(preview, tmp_path):
    (tmp_path / ".env").mkdir()
    assert count(preview()) == 4
