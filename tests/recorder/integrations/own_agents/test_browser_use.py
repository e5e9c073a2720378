"""The hooks under the real browser-use, whose OpenAI client talks to a scripted server.

Its pins conflict with our lock file, so .ci/run gives this file an environment of its own.
"""

import json
import os
import re
import tempfile

import pytest

from tests.support.planted_secrets import found, plant
from webwitness import open_run
from webwitness_recorder import record_browser_use

os.environ |= {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_CALCULATE_COST": "false",
    "BROWSER_USE_CONFIG_DIR": f"{tempfile.gettempdir()}/webwitness-browser-use",
}
browser_use = pytest.importorskip("browser_use")


@pytest.fixture
def agent_with(site, debuggable_browser):
    """Make an agent whose model gives these actions in turn. `{Name}` is the index of that element."""
    site["/"] = """<title>Search</title><input type=password id=Word>
      <button id=Ask onclick="document.title = confirm('Sure?')">Ask</button>
      <a id=Fares href=/fares>Fares</a>"""
    site["/fares"] = "<title>Fares</title>Flight 88 costs $412"

    def make(*turns):
        replies = iter(turns)

        def complete(request):
            prompt = request.rfile.read(int(request.headers["Content-Length"])).decode()
            indexes = {name: index for index, name in re.findall(r"\[(\d+)\]<[^>]*id=(\w+)", prompt)}
            actions = re.sub(r'"\{(\w+)\}"', lambda name: indexes[name[1]], json.dumps(next(replies)))
            plan = {"evaluation_previous_goal": "", "memory": "", "next_goal": "Go on."}
            message = {"role": "assistant", "content": json.dumps({**plan, "action": json.loads(actions)})}
            reply = {
                "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
                "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
            }
            return 200, {"Content-Type": "application/json"}, json.dumps(reply)

        site["/v1/chat/completions"] = complete
        return browser_use.Agent(
            task="Find the fare.",
            llm=browser_use.ChatOpenAI(model="scripted", base_url=f"{site.url}v1", api_key="none"),
            browser=browser_use.Browser(cdp_url=debuggable_browser, enable_default_extensions=False),
            initial_actions=[{"navigate": {"url": site.url, "new_tab": True}}],
            use_judge=False,
            use_vision=False,
            enable_signal_handler=False,
        )

    return make


async def test_each_step_gives_a_state_and_the_agent_does_what_it_does_alone(agent_with, tmp_path):
    turns = (
        [{"input": {"index": "{Word}", "text": "hunter2"}}, {"click": {"index": "{Ask}"}}],
        [{"click": {"index": "{Fares}"}}],
        [{"done": {"text": "$412", "success": True}}],
    )
    alone = await agent_with(*turns).run()

    agent = agent_with(*turns)
    async with record_browser_use(agent, tmp_path, "fare") as hooks:
        recorded = await agent.run(**hooks)

    assert (recorded.urls(), recorded.errors()) == (alone.urls(), alone.errors())
    assert recorded.action_names() == alone.action_names()
    run = open_run(tmp_path / "fare")
    assert (run.status, run.final_answer, run.task.instruction) == ("finished", "$412", "Find the fare.")
    assert [state.title for state in run.states] == ["Search", "true", "Fares"]
    assert [step.action["type"] for step in run.steps] == ["sequence", "click"]
    assert run.steps[0].action["actions"][0]["text"] == "••••••••"
    assert "Flight 88 costs $412" in run.observation(2).text
    assert run.usage == {"input_tokens": 300, "output_tokens": 30, "cost_usd": None}


async def test_planted_secrets_reach_no_file(agent_with, site, tmp_path):
    planted = plant(site, seed=6, shows_declared=False)
    texts = zip(("{Word}", "{Card}", "{D1}"), planted.typed.values(), strict=True)
    typing = [[{"input": {"index": index, "text": text}}] for index, text in texts]
    agent = agent_with(*typing, [{"click": {"index": "{Go}"}}], [{"done": {"text": "In", "success": True}}])
    async with record_browser_use(agent, tmp_path, "in") as hooks:
        await agent.run(**hooks)
    assert "Signed in" in open_run(tmp_path / "in").observation(4).text
    assert found(planted, tmp_path) == []


async def test_an_agent_that_runs_out_of_steps_has_no_answer(agent_with, tmp_path):
    agent = agent_with([{"click": {"index": 9999}}])
    async with record_browser_use(agent, tmp_path, "fare") as hooks:
        await agent.run(max_steps=1, **hooks)
    run = open_run(tmp_path / "fare")
    assert (run.status, run.final_answer, len(run.states)) == ("max_steps", None, 2)
