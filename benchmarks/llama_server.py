"""Run `verify` through a real llama-server, with both SDKs. It proves the wire format, not the judging.

    uv run python benchmarks/llama_server.py -m MODEL.gguf --mmproj MMPROJ.gguf

The arguments go to `llama-server`, which must be on PATH. The model must accept images. A very small model
gives few usable replies, and those arms must end as `error` with no score. The check fails if the server
rejects a request, sends a response that cannot be read, or reports no tokens.
"""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webwitness.demo.server import serve
from webwitness.files.disk import write_file, write_json
from webwitness.models import Message, Models, ModelSettings, Request, Usage

PAGE = "<!doctype html><title>Fares</title><h1>Flight 88 to Oslo: $412</h1>"
# An image takes a CPU a minute or more, so the run has one small state.
TASK = {
    "id": "fare",
    "instruction": "Find the fare to Oslo.",
    "viewport": {"width": 480, "height": 240},
    "script": [{"type": "finish", "answer": "$412"}],
}
RUBRIC = {"task_id": "fare", "criteria": [{"id": "fare", "criterion": "Reports the fare", "max_points": 1}]}
LIMITS = (
    "--context-tokens 6000 --max-output-tokens 400 --model-retries 0 --model-timeout 1800 --parallel-calls 1"
)
# What a model can do wrong. Any other cause of an error is a fault on the wire.
MODELS_FAULTS = ("the reply is not usable", "the reply was cut off")


@contextmanager
def llama_server(arguments: list[str], log: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        "llama-server",
        "-c",
        "8192",
        "-np",
        "1",
        *arguments,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not is_ready(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    sys.exit(f"llama-server stopped; see {log}")
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_ready(url: str) -> bool:
    try:
        urllib.request.urlopen(url, timeout=10).close()
    except OSError:
        return False
    return True


def webwitness(*words: object) -> str:
    command = [sys.executable, "-c", "from webwitness.cli import main; main()", *map(str, words)]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.returncode)
    return done.stdout


async def greet(judge: str, url: str) -> str:
    """Any model can answer this, so a whole reply is read whatever becomes of the verdicts."""
    async with Models(ModelSettings(base_url=url)) as models:
        request = Request("", [Message("user", "Say hi.")], max_output_tokens=200)
        return (await (await models.open(judge)).ask(request)).text.strip()


def check(judge: str, url: str, work: Path) -> bool:
    print(f"\n{judge} says: {asyncio.run(greet(judge, url))[:60]!r}", flush=True)
    out = work / judge.partition(":")[0]
    sound = True
    for options, names in (
        (["--answer-only"], ["answer_only"]),
        (["--rubrics", work / "rubrics"], ["dom", "screenshot"]),
    ):
        webwitness(
            "verify",
            work / "runs",
            *options,
            "--out",
            out,
            "--judge",
            judge,
            "--base-url",
            url,
            *LIMITS.split(),
        )
        for name in names:
            result = json.loads((out / "fare" / f"{name}.json").read_bytes())
            own = result["usage"]
            shared = own.pop("shared", {})
            usage = Usage(**own) + Usage(**shared)
            ending = f"outcome {result['outcome']}" if result["status"] == "scored" else result["reason"]
            print(f"{name:<12} {result['status']:<7} {usage}, {usage.seconds:.0f} s: {ending}", flush=True)
            explained = result["status"] == "scored" or any(fault in ending for fault in MODELS_FAULTS)
            sound &= explained and usage.input_tokens > 0 and not usage.estimated
    return sound


def main() -> None:
    # The user's real keys have no business with this server.
    os.environ.update(OPENAI_API_KEY="none", ANTHROPIC_API_KEY="none")
    work = Path(tempfile.mkdtemp(prefix="webwitness-llama-"))
    write_file(work / "site" / "index.html", PAGE.encode())
    write_json(work / "rubrics" / "fare.json", RUBRIC)
    with serve(work / "site") as url:
        write_json(work / "tasks.json", [{**TASK, "url": url}])
        webwitness("record", work / "tasks.json", "--out", work / "runs")
    webwitness("rubric", "freeze", work / "rubrics")
    with llama_server(sys.argv[1:], work / "llama-server.log") as url:
        sound = [check(f"{provider}:local", url, work) for provider in ("openai", "anthropic")]
    # An arm gives only its first failure as the reason, which could hide a refused image.
    log = (work / "llama-server.log").read_text(encoding="utf-8", errors="replace")
    for refusal in re.findall(r'"error":\{"code".*', log):
        print(f"The server refused a request: {refusal}")
        sound.append(False)
    print(f"\nThe wire format {'holds' if all(sound) else 'FAILED'}. Results and the server's log: {work}")
    sys.exit(not all(sound))


if __name__ == "__main__":
    main()
