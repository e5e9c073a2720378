from tests.support.model_server import Calls, Fault
from webwitness.observation.lines import Observation
from webwitness_recorder.agents.model.pruning import prune

PAGE = """<button onclick='this.textContent++'>0</button><p>Buy our socks</p><p>Oslo is far</p>
<p><a href=/ads>Our partners</a></p><p>One</p><p>Two</p>"""
CLICK = Calls(("click_element", {"element_id": "1"}))


def job_of(seen):
    return next(iter(seen.schema["properties"])) if seen.schema else "work"


async def test_the_split_agent_gives_each_role_its_own_model(drive, model_server, summary):
    model_server.models += ["sage", "sieve", "boss"]
    goals = ["Click the counter.", "Click it again.", None, "Once more.", None]
    reviews = [{"reason": "It shows 2, not 3.", "complete": False}, {"reason": "", "complete": True}]

    def respond(seen):
        match job_of(seen):
            case "drop":
                return {"drop": [1, 2]}
            case "goal":
                goal = goals.pop(0)
                return {"goal": goal or "", "done": goal is None, "answer": None if goal else "Three."}
            case "on_track":
                return {"on_track": False, "advice": "Count your clicks."}
            case "reason":
                return reviews.pop(0)
        return CLICK

    model_server.respond = respond
    run = await drive(
        PAGE,
        agent="split",
        oracle_model="anthropic:sage",
        filter_model="openai:sieve",
        orchestrator_model="anthropic:boss",
        oracle_interval=2,
    )
    assert {(job_of(seen), seen.model) for seen in model_server.requests} == {
        ("on_track", "sage"),
        ("reason", "sage"),
        ("drop", "sieve"),
        ("goal", "boss"),
        ("work", "test-model"),
    }
    first, _, last = (seen.text for seen in model_server.requests if job_of(seen) == "work")
    assert "Click the counter." in first and "[1 button: 0]" in first and "socks" not in first
    assert "Count your clicks." in last and "not accepted: It shows 2, not 3." in last
    assert run.final_answer == "Three." and "socks" in run.observation(3).text
    calls = {role: figures["calls"] for role, figures in summary(run)["roles"].items()}
    assert calls == {"filter": 4, "orchestrator": 5, "worker": 3, "oracle": 4}


async def test_the_unified_agent_asks_an_oracle_when_stuck_and_survives_its_bad_replies(drive, model_server):
    def respond(seen):
        if job_of(seen) == "work":
            advised = "Stop scrolling." in seen.text
            return Calls(("finish", {})) if advised else Calls(("scroll", {"delta_y": 9}))
        return {"on_track": False, "advice": "Stop scrolling."} if job_of(seen) == "on_track" else Fault.PROSE

    model_server.respond = respond
    run = await drive(PAGE, oracle_interval=0)
    assert [job_of(seen) for seen in model_server.requests[:5]] == ["work"] * 3 + ["on_track", "work"]
    assert b"going on without the oracle" in run.read_file("agent.log")


def test_the_filter_cannot_drop_what_the_task_may_need():
    needed = ['[1 textbox "To"]', "Flights to Bergen", "|= Name | Price", '- [dialog "Cookies"]', "Saved"]
    spare = ["Buy our socks", "[2: Our partners](/ads)"]
    view = Observation("\n".join(["url: u", "", *needed, *spare, "One", "Two", "Three"]))
    pruned = prune(view, {*range(1, 8), 99, -1}, "Fly to Bergen", fresh={"Saved"})
    assert [line.raw for line in pruned.lines] == [*needed, "One", "Two", "Three"]
    assert "2 lines" in pruned.header[-1]
    assert prune(view, range(1, 10), "Fly to Bergen", fresh=()) == view
