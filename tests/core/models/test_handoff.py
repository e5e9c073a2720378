import asyncio
import json

import pytest

from tests.core.models.asking import SCORE, acting, not_two, png, scoring
from webwitness.errors import InputError
from webwitness.models import Image, Models, Pending


async def ask(folder, request, check=None):
    """As one command does: the reply, or the folder that is pending."""
    async with Models() as models:
        try:
            return await (await models.open(f"handoff:{folder}")).ask(request, check)
        except Pending as pending:
            assert models.pending == [pending.folder]
            return pending.folder


async def test_a_request_is_a_readable_folder_and_a_reply_beside_it_ends_the_wait(tmp_path):
    request = scoring(["Look:", Image(png())], name="../nonstop/dom")
    folder = await ask(tmp_path, request)
    assert (folder.parent, folder.name[:12]) == (tmp_path, "nonstop-dom-")
    assert "You judge.\n\n# Input\n\nLook:\n\n![image-1.png]" in (folder / "request.md").read_text()
    assert (folder / "image-1.png").read_bytes() == png()
    assert json.loads((folder / "schema.json").read_text()) == SCORE
    assert await ask(tmp_path, request) == folder
    (folder / "reply.json").write_text('```json\r\n{"points": 3}\r\n```\r\n', encoding="utf-16")
    reply = await ask(tmp_path, request)
    assert (reply.value, reply.usage.calls, reply.usage.estimated) == ({"points": 3}, 1, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Three.", "not valid JSON"),
        ("", "empty"),
        ('{"points": 7}', "maximum"),
        ('{"points": 2}', "not allowed"),
    ],
)
async def test_a_faulty_reply_is_kept_and_explained(tmp_path, text, cause):
    folder = await ask(tmp_path, scoring())
    (folder / "reply.json").write_text(text)
    assert await ask(tmp_path, scoring(), not_two) == folder
    assert cause in (folder / "problem.txt").read_text()
    assert (folder / "reply.json").read_text() == text
    (folder / "reply.json").write_text('{"points": 1}')
    assert (await ask(tmp_path, scoring(), not_two)).value == {"points": 1}
    assert not (folder / "problem.txt").exists()


async def test_equal_requests_share_a_folder_and_votes_do_not(tmp_path):
    folders = [await ask(tmp_path, scoring(**fields)) for fields in ({}, {"name": "other"}, {"sample": 1})]
    assert folders[0] == folders[1] != folders[2]


async def test_an_agent_waits_for_each_step(tmp_path):
    async with Models(wait=True) as models:
        model = await models.open(f"handoff:{tmp_path}")
        for step in (1, 2):
            asking = asyncio.create_task(model.ask(acting(name=f"step {step}")))
            await asyncio.sleep(0)
            (folder,) = models.pending
            assert "## click\n\nClick a control." in (folder / "request.md").read_text()
            calls = [{"name": "click", "arguments": {"id": step}}]
            (folder / "reply.json").write_text(json.dumps({"tool_calls": calls}))
            assert (await asking).tool_calls[0].arguments == {"id": step}


async def attempt(folder, *answers):
    """The ids that two steps click. New requests get `answers`; with none left, the attempt is cut off."""
    answers, clicked = list(answers), []
    async with Models(wait=True) as models:
        model = await models.open(f"handoff:{folder}")
        for step in (1, 2):
            asking = asyncio.create_task(model.ask(acting(name=f"task/{step}")))
            await asyncio.sleep(0)
            for waiting in models.pending:
                if not answers:
                    asking.cancel()
                    return clicked
                calls = [{"name": "click", "arguments": {"id": answers.pop(0)}}]
                (waiting / "reply.json").write_text(json.dumps({"tool_calls": calls}))
            clicked.append((await asking).tool_calls[0].arguments["id"])
    return clicked


async def test_a_new_attempt_is_asked_anew_and_one_that_was_cut_off_goes_on(tmp_path):
    assert await attempt(tmp_path, 1, 2) == [1, 2]
    assert await attempt(tmp_path, 3) == [3]
    assert await attempt(tmp_path, 4) == [3, 4]
    assert await attempt(tmp_path, 5, 6) == [5, 6]


async def test_the_users_own_files_are_left_alone(tmp_path):
    (readme := tmp_path / "README.md").write_text("Mine")
    await ask(tmp_path, scoring())
    assert readme.read_text() == "Mine"
    with pytest.raises(InputError, match="not a folder"):
        await ask(readme, scoring())
