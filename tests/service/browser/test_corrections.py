"""Verdicts in the photo view and in the review."""

import re

from playwright.sync_api import expect

from tagrank_es import Ranker
from tagrank_es.corrections import Correction, Corrections
from tagrank_es.service.api import Api
from tagrank_es.service.options import ServiceOptions
from tagrank_es.training.train import training_gain
from tests.service.browser.helpers import PHONE, unlock
from tests.service.running import serving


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


def test_the_review_takes_one_key_a_verdict_and_can_skip_and_undo(page, writable):
    def asks(doubt):
        expect(page.locator(".question h2 b")).to_have_text(doubt["tag"])
        link = f"id={doubt['photo']['id']}&"
        expect(page.locator(".question a")).to_have_attribute("href", re.compile(link))

    first, second, third, fourth, *_ = writable.get("/v1/review")
    page.set_viewport_size(PHONE)
    page.goto(f"{writable.url}/#view=review")
    unlock(page)
    for doubt, key in ((first, "y"), (second, "s"), (third, "y"), (fourth, "u"), (third, "n")):
        asks(doubt)
        page.keyboard.press(key)
    asks(fourth)
    assert {(given["verdict"], given["id"]) for given in writable.get("/v1/corrections")} == {
        ("confirm", first["photo"]["id"]),
        ("reject", third["photo"]["id"]),
    }
    expect(page.get_by_role("button", name="Yes")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    with page.expect_download() as download:
        page.get_by_text("Export the corrections").click()
    assert len(Corrections.load(download.value.path())) == 2


def test_the_review_says_what_training_would_gain_once_there_are_enough_verdicts(page, records, memory):
    page.goto(f"{memory.url}/#view=review")
    page.get_by_text("Estimate the gain").click()
    expect(page.locator(".gain")).to_contain_text("training needs 50 labelled tags")
    expect(page.locator("#notice")).to_be_hidden()

    verdicts = Corrections(
        Correction("confirm" if tag in record["concepts"]["visual"] else "reject", record["id"], tag)
        for record in records[:20]
        for tag in record["tags"]
    )
    ranker = Ranker(records[:100], corrections=verdicts)
    with serving(Api(ranker, ServiceOptions(port=0))) as http:
        page.set_viewport_size(PHONE)
        page.goto(f"{http.url}/#view=review")
        page.get_by_text("Estimate the gain").click()
        brier = training_gain(ranker).figures[0]
        cells = page.locator(".gain tbody tr", has_text="Brier").locator("td")
        expect(cells).to_have_text([f"{brier.before:.3f}", f"{brier.after:.3f}", "better"])
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_without_writes_no_verdict_is_offered(page, memory):
    page.goto(f"{memory.url}/#id=1")
    expect(page.locator(".why")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Confirm|Reject|Mute"))).to_have_count(0)
    page.goto(f"{memory.url}/#view=review")
    expect(page.locator(".review .warning")).to_contain_text("--allow-writes")
    expect(page.get_by_role("button", name="Yes")).to_be_disabled()
