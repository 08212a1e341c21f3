"""Verdicts in the photo view and in the review."""

import re

from playwright.sync_api import expect

from tests.service.browser.helpers import unlock


def test_a_tag_is_rejected_and_an_owner_muted_and_both_are_undone(page, writable):
    page.goto(f"{writable.url}/#q=bridge&tagged=true")
    unlock(page)
    first = page.locator(".relevance .hit").first
    photo_id = first.get_attribute("data-id")
    first.click()
    hit = page.locator(f'.relevance [data-id="{photo_id}"]')
    for label, verdict in (("Reject", "reject"), ("Mute the owner", "mute")):
        page.get_by_role("button", name=label, pressed=False).click()
        expect(page.locator(".why h4")).to_have_text("Why bridge scores 0.00")
        expect(hit).to_have_count(0)
        assert [given["verdict"] for given in writable.get("/v1/corrections", id=photo_id)] == [verdict]
        page.get_by_role("button", name=label, pressed=True).click()
        expect(hit).to_have_count(1)
    assert writable.get("/v1/corrections", id=photo_id) == []


def test_without_writes_no_verdict_is_offered(page, memory):
    page.goto(f"{memory.url}/#id=1")
    expect(page.locator(".why")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Confirm|Reject|Mute"))).to_have_count(0)
