"""The marker `slow`, which `run.py quick` leaves out, and a guard that fails a test which needs it."""

import re
import sys

import onnxruntime
import pytest

# A test is slow if it uses one of these, itself or through another fixture,
FIXTURES = {"browser", "debuggable_browser", "corpus", "quick_start"}
# or its id starts like one of these, or it says so with `pytest.mark.slow`.
LISTED = (
    "core/batches/test_cluster.py",
    "core/demo/",
    "core/tasks/readers/test_properties.py",
    "recorder/agents/model/test_commands.py",
    "recorder/agents/model/test_dialogs.py",
    "recorder/agents/model/test_endings.py",
    "recorder/browser/",
    "recorder/integrations/browsergym/",
    "recorder/integrations/own_agents/",
    "recorder/integrations/tolokaforge/test_tolokaforge.py::test_the_lint",
    "recorder/policy/test_masking.py",
    "recorder/policy/test_outages.py",
    "recorder/test_",
    "release/test_stored.py::test_verifying",
    "test_secrets.py",
    "verifier/formats/",
)
_PROGRAMS = {
    "a browser": re.compile(r"\brun-driver\b|--remote-debugging-p"),
    "Ray": re.compile(r"-m tests\.support\.ray_cluster|\bgcs_server\b"),
}
_guarding = False
_started = []


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: starts a browser, OCR or Ray, or takes seconds")
    sys.addaudithook(_watch_programs)
    run = onnxruntime.InferenceSession.run

    def watched(*args, **options):
        _refuse("OCR")
        return run(*args, **options)

    onnxruntime.InferenceSession.run = watched


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if FIXTURES & set(item.fixturenames) or item.nodeid.removeprefix("tests/").startswith(LISTED):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    global _guarding
    _guarding = not item.get_closest_marker("slow")
    try:
        return (yield)
    finally:
        _guarding = False


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    # The product may have caught the refusal, and the test may have passed all the same.
    if _started:
        report.outcome = "failed"
        report.longrepr = f"This test starts {_started[0]}. Mark it, or its module, with pytest.mark.slow."
        _started.clear()
    return report


def _watch_programs(event, arguments):
    if event == "subprocess.Popen":
        words = arguments[1]
        line = " ".join(map(str, words)) if isinstance(words, list | tuple) else str(words)
        for what, pattern in _PROGRAMS.items():
            if pattern.search(line):
                _refuse(what)


def _refuse(what):
    if _guarding:
        _started.append(what)
        raise RuntimeError(f"a quick test may not start {what}")
