from webwitness_recorder.browser.launch import open_browser


async def test_our_flags_keep_playwrights_and_open_no_pages_of_the_browsers_own():
    async with open_browser(args=["--enable-automation"]) as browser:
        await browser.new_page()
        session = await browser.new_browser_cdp_session()
        flags = (await session.send("Browser.getBrowserCommandLine"))["arguments"]
        targets = (await session.send("Target.getTargets", {"filter": [{}]}))["targetInfos"]
    lists = [
        set(flag.partition("=")[2].split(",")) for flag in flags if flag.startswith("--disable-features=")
    ]
    assert len(lists) > 1 and set.union(*lists) == lists[-1]
    assert {target["url"] for target in targets} == {"about:blank"}
