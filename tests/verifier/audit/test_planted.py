from benchmarks.planted.scoring import record_pages, score

SEEDS = (0, 1)


async def test_planted_facts_and_verdicts_get_the_finding_that_they_were_built_with(browser, tmp_path):
    await record_pages(browser, tmp_path, SEEDS)
    scored = score(tmp_path, SEEDS)
    causes = {one.planted.partition("/")[2] for one in scored}
    assert causes >= {"off_screen", "clipped", "covered", "not_drawn", "url", "transient", "misjudged"}
    assert causes >= {"pixels_only", "capture_failed", "compaction"}
    assert {one.verdict for one in scored} == {"right", "false pass", "false fail"}
    assert [one for one in scored if one.planted != one.found] == []
