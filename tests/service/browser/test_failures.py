"""What the inspector shows while it waits, and when a request fails."""

import re

from playwright.sync_api import expect

from tagrank_es import Connection, Index
from tests.service.browser.helpers import settled
from tests.service.running import eventually, over_index, serving


def test_an_error_is_in_sight_until_a_retry_succeeds(page, memory):
    page.goto(f"{memory.url}/#q=bridge")
    expect(page.locator(".relevance .hit")).to_have_count(24)
    page.route("**/v1/search?*", lambda route: route.abort(), times=2)
    page.get_by_text("Show more").click()
    expect(page.locator("#notice")).to_contain_text("the service does not answer")
    expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") > 0
    page.get_by_text("Show more").click()
    expect(page.locator(".relevance .hit")).to_have_count(48)
    expect(page.locator("#notice")).to_be_hidden()


def test_an_error_over_an_open_photo_can_be_retried_there(page, memory):
    page.goto(f"{memory.url}/#q=bridge&id=1")
    expect(page.locator("#photo header")).to_be_visible()
    before = page.locator("#photo header").inner_text()
    page.route("**/v1/explain?*", lambda route: route.abort(), times=1)
    page.locator(".voter").first.click()
    page.get_by_text("Try again").click()
    expect(page.locator("#photo header")).not_to_have_text(before, use_inner_text=True)
    expect(page.locator("#notice")).to_be_hidden()


def test_a_wait_is_shown_and_a_cancelled_request_is_no_error(page, memory):
    page.goto(f"{memory.url}/#q=bridge")
    expect(page.locator(".relevance .hit")).to_have_count(24)
    settled(page)
    page.route(re.compile("offset=24"), lambda route: None)  # It is never answered.
    page.get_by_text("Show more").click()
    expect(page.get_by_role("progressbar")).to_be_in_viewport()
    page.locator("#common").get_by_text("dog", exact=True).click()
    expect(page.locator(".summary")).to_contain_text("dog")
    settled(page)
    expect(page.locator("#notice")).to_be_hidden()


def test_after_an_outage_of_the_cluster_the_same_photo_and_tag_open(page, relay, index_name, records):
    index = Index(Connection(url=relay.url), index_name)
    index.ingest(records[:100])
    index.rerank()
    with serving(over_index(index)) as http:
        page.goto(f"{http.url}/#q=bridge")
        expect(page.locator(".hit").first).to_be_visible()
        dog = page.locator("#common").get_by_text("dog", exact=True)
        for link, view in ((page.locator(".hit").first, "#photo h2"), (dog, ".summary:has-text('dog')")):
            relay.state = "down"
            link.click()
            expect(page.locator("#notice")).to_contain_text("the index cannot be used just now")
            relay.state = "up"
            eventually(lambda: http.send("GET", "/v1/rank?id=1").status == 200)
            link.click()
            expect(page.locator(view)).to_be_visible()
            expect(page.locator("#notice")).to_be_hidden()
            page.keyboard.press("Escape")
