"""AgentLab is too large for the usual environment. Run this where `.[agentlab]` is installed."""

import json

import pytest

from tests.support.model_server import Calls, model_server  # noqa: F401
from webwitness import InputError, open_run
from webwitness_recorder import AgentSettings
from webwitness_recorder.integrations.browsergym.catalog import task_arguments

loop = pytest.importorskip("agentlab.experiments.loop")


def test_agentlab_and_the_run_agree_on_reward_and_tokens(model_server, tmp_path, monkeypatch):  # noqa: F811
    import bgym

    from webwitness_recorder.agentlab import AgentArgs

    # AgentLab would download a tokenizer to count its own statistics.
    monkeypatch.setattr(loop, "count_tokens", len)
    model_server.queue(
        Calls(("hover_element", {"element_id": "1", "duration_ms": 0})),
        Calls(("click_element", {"element_id": "1"})),
    )
    agent = AgentArgs(settings=AgentSettings(model="anthropic:test-model"), out=tmp_path / "runs")
    benchmark = bgym.DEFAULT_BENCHMARKS["miniwob"](n_repeats=1).subset_from_list(["miniwob.click-test"])
    agent.set_benchmark(benchmark, demo_mode=False)
    with task_arguments("miniwob", None) as arguments:
        [environment] = benchmark.env_args_list
        environment.task_kwargs = arguments
        experiment = loop.ExpArgs(agent_args=agent, env_args=environment)
        experiment.prepare(tmp_path / "study")
        experiment.run()
    summary = json.loads((experiment.exp_dir / "summary_info.json").read_text())
    run = open_run(tmp_path / "runs" / f"miniwob.click-test.seed{environment.task_seed}")
    assert (summary["err_msg"], summary["cum_reward"], summary["n_steps"]) == (None, 1, 2)
    assert (run.status, run.checks["browsergym"]["reward"], len(run.states)) == ("finished", 1, 3)
    assert summary["stats.cum_input_tokens"] == run.usage["input_tokens"]


def test_an_agent_without_a_model_is_refused_in_pythons_words():
    from webwitness_recorder.agentlab import AgentArgs

    with pytest.raises(InputError, match=r"give settings=AgentSettings\(model="):
        AgentArgs()
