import re
import time

import pytest
from playwright.sync_api import expect

from edge.hub.settings import Settings
from edge.hub.web.server import pages_in_a_thread
from tests.browser import browser, page  # noqa: F401
from tests.hub.support import DAY, NINE, counts, event, message
from tests.hub.test_access import PASSWORD, TEACHER

# ruff: noqa: F811
LOOPBACK = "127.0.0.1", 0
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}" + "W" * 29


def test_a_teacher_logs_in_on_a_phone_sees_an_alert_come_and_acknowledges_it(sqlite_store, page):
    store, now = sqlite_store, int(time.time())
    store.take(counts(0, at=now))
    page.set_viewport_size({"width": 360, "height": 700})
    with pages_in_a_thread(store.engine, LOOPBACK, Settings(user=[TEACHER])) as url:
        page.goto(url)
        page.get_by_label("Name").fill("teacher")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").tap()
        page.get_by_role("link", name="north 101").tap()
        expect(page.locator(".tiles dd").first).to_have_text("30")
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        store.take(counts(1, at=now + 1, people=17), event(0, now))
        expect(page.locator(".tiles dd").first).to_have_text("17")
        page.get_by_role("button", name="Acknowledge").tap()
        expect(page.get_by_text("Acknowledged by Teacher")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_label("To", exact=True).fill("2999-01-01T00:00")
            page.get_by_role("button", name="CSV by second").tap()
        assert len(download.value.path().read_text().splitlines()) == 3
    expect(page.get_by_text("The hub does not answer")).to_be_visible()


@pytest.fixture
def fullest(sqlite_store):
    """A lesson with everything that a report can hold, in a room with the worst of names."""
    fields = {"room": f"{MARKUP}/{MARKUP}", "clock_synced": False, "phone": 1}
    for day in range(1, 8):
        sqlite_store.take(counts(0, at=NINE - day * DAY, boot=str(day), **fields))
    seconds = [n for n in range(2700) if n % 300 < 280]
    sizes = ({"people": 3} if n < 20 else {"phone_judged": 9} for n in seconds)
    sqlite_store.take(
        *(counts(n, asking=n // 20 % 2, **size, **fields) for n, size in zip(seconds, sizes, strict=True))
    )
    said = {"room": fields["room"], "version": MARKUP, "reason": MARKUP, "spool_fault": MARKUP}
    sqlite_store.take(message("status", state="blind", **said), message("health", **said))
    sqlite_store.take(event(0, NINE, type=MARKUP, **fields), message("counts", fields["room"], time=MARKUP))
    with pages_in_a_thread(sqlite_store.engine, LOOPBACK, Settings()) as url:
        yield url


def test_every_page_fits_a_phone_keeps_names_as_text_and_asks_nothing_of_others(fullest, page):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda line: complaints.append(line.text))
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("", "rooms/1", "rooms/1/lesson", "set-aside", "codebook"):
        page.goto(fullest + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert page.locator("main img").count() == 0
        assert path == "codebook" or MARKUP in page.locator("main").inner_text()
    assert not complaints and all(url.startswith(fullest) for url in asked)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_fullest_report_prints_on_one_page(fullest, page, paper):
    page.goto(fullest + "rooms/1/lesson")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
