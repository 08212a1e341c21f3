"""The inspector's search."""

import json

import pytest
from playwright.sync_api import expect

from tagrank_es import Settings
from tests.service.browser.helpers import have_loaded, ids
from tests.service.running import in_memory, serving


def test_a_search_shows_both_orders_and_more_on_request(page, either):
    page.goto(either.url)
    expect(page.locator(".summary")).to_contain_text(either.get("/v1/about")["subjects"][0])
    page.get_by_label("Words").fill("Dog")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_contain_text("for dog", ignore_case=True)
    page.get_by_text("Show more").click()
    expect(page.locator(".relevance .hit")).to_have_count(48)
    for order in ("match", "relevance"):
        found = either.get("/v1/search", q="dog", order=order, size=48)
        assert ids(page, order) == [match["photo"]["id"] for match in found["matches"]]
    assert have_loaded(page.locator(".relevance img").first)


def test_the_photos_shown_survive_reload_back_and_a_shared_link(page, memory):
    hits = page.locator(".relevance .hit")
    page.goto(f"{memory.url}/#q=bridge")
    page.get_by_text("Show more").click()
    expect(hits).to_have_count(48)
    page.wait_for_function("() => history.state?.scroll > 0")
    page.reload()
    expect(hits).to_have_count(48)
    assert page.evaluate("scrollY") > 0
    page.locator("#common").get_by_text("dog", exact=True).click()
    expect(hits).to_have_count(24)
    page.go_back()
    expect(hits).to_have_count(48)
    page.goto("about:blank")
    page.goto(f"{memory.url}/#q=bridge&n=120")
    expect(hits).to_have_count(120)
    assert len(set(ids(page, "relevance"))) == 120


@pytest.mark.parametrize("method", ["learned", "vote"])
def test_each_badge_is_the_photos_own_score_for_one_tag(page, records, method):
    with serving(in_memory(records, Settings(method=method))) as http:
        page.goto(f"{http.url}/#q=sea,+sunset&tagged=true")
        expect(page.locator(".legend")).to_contain_text("score on the photo")
        first = page.locator(".relevance .hit").first
        badges = {
            badge.locator("bdi").inner_text(): badge.locator("span").inner_text()
            for badge in first.locator(".badge").all()
        }
        assert badges.keys() == {"sea", "sunset"}
        first.click()
        for tag, score in badges.items():
            row = page.locator(".ranked li").filter(has=page.get_by_text(tag, exact=True))
            expect(row.locator(".score")).to_have_text(score)


def test_free_text_says_why_a_photo_matched_and_which_word_found_nothing(page, memory):
    page.goto(f"{memory.url}/#q=dogs+zqxv")
    expect(page.locator(".summary")).to_contain_text("photos for dogs")
    expect(page.locator(".summary .warning")).to_have_text("Nothing matches zqxv.")
    page.goto(f"{memory.url}/#q=dogs&n=200")
    expect(page.locator(".relevance .from-tag bdi").first).to_have_text("dog")
    expect(page.locator(".relevance .from-inferred").first).to_contain_text("inferred")
    page.get_by_label("Typed tags only").check()
    expect(page.locator("#results .empty")).to_have_text("No public photo is tagged dogs.")


def test_a_search_can_be_shown_as_a_clause(page, memory):
    page.goto(f"{memory.url}/#q=dogs")
    page.get_by_text("As a clause").click()
    expect(page.locator(".clause pre")).to_contain_text("search_weights")
    assert json.loads(page.locator(".clause pre").inner_text()) == memory.get("/v1/clause", q="dogs")


def test_the_keyboard_can_skip_to_the_results_and_keeps_its_place_in_them(page, memory):
    page.goto(f"{memory.url}/#q=bridge")
    hits = page.locator(".relevance .hit")
    expect(hits).to_have_count(24)
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the results")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(hits.first).to_be_focused()
    page.get_by_text("Show more").press("Enter")
    expect(hits.nth(24)).to_be_focused()


@pytest.mark.parametrize("width", [320, 700, 1280])
def test_every_chip_can_be_reached_and_the_page_does_not_scroll_sideways(page, memory, width):
    page.set_viewport_size({"width": width, "height": 640})
    page.goto(f"{memory.url}/#q=bridge")
    expect(page.locator(".relevance .hit")).to_have_count(24)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator("#common").hover()
    page.mouse.wheel(10_000, 0)  # As a person can. Playwright's own click would scroll what they cannot.
    expect(page.locator("#common .chip").last).to_be_in_viewport(ratio=0.9)


def test_nothing_found_and_an_unknown_photo_are_said_plainly(page, memory):
    page.goto(f"{memory.url}/#q=zqxv&id=secret")
    expect(page.locator("#results .empty")).to_contain_text("No public photo matches zqxv")
    expect(page.locator("#notice")).to_contain_text("no photo has the id 'secret'")
