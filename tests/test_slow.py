"""The guard that keeps the quick tests quick."""

import subprocess
import sys

import pytest

from tests.support.manual import ROOT

TESTS = """
import contextlib, subprocess, sys
import onnxruntime, pytest
from playwright.sync_api import sync_playwright

@pytest.fixture
def browser():
    with sync_playwright():
        yield

def test_plain():
    subprocess.run([sys.executable, "-c", ""])

def test_with_the_fixture(browser):
    pass

def test_browser():
    with sync_playwright():
        pass

def test_ocr_whose_refusal_is_caught():
    with contextlib.suppress(Exception):
        onnxruntime.InferenceSession.run(None, [], {})

def test_ray():
    subprocess.run([sys.executable, "-c", "", "-m", "tests.support.ray_cluster"])
"""


@pytest.mark.slow
def test_an_unmarked_test_fails_if_it_starts_a_browser_ocr_or_ray(tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.slow", "-q", tmp_path]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert "3 failed, 2 passed" in output, output
    for what in ("a browser", "OCR", "Ray"):
        assert f"This test starts {what}." in output
