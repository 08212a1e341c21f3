"""The inspector and the API's documentation, in a real browser."""

import os
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tagrank_es import Settings, read_photos
from tests.service.running import KEY, in_memory, serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install Chromium (chromium) for these tests")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails its test on a script error, an alert, a broken policy, or a request to anything but loopback."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.route(
        lambda url: not url.startswith("http://127.0.0.1:"),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert not faults


def ids(page, side):
    return page.locator(f".{side} .hit").evaluate_all("links => links.map(link => link.dataset.id)")


def have_loaded(images):
    expect(images.first).to_be_visible()
    return images.evaluate_all("all => Promise.all(all.map(image => image.decode().then(() => true)))")


def test_a_search_shows_both_orders_and_more_on_request(page, memory):
    page.goto(memory.url)
    expect(page.locator(".summary")).to_contain_text(memory.get("/v1/about")["subjects"][0])
    page.get_by_label("Tags", exact=True).fill("Dog")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_contain_text("tagged dog")
    page.get_by_text("Show more").click()
    expect(page.locator(".relevance .hit")).to_have_count(48)
    for order in ("match", "relevance"):
        found = memory.get("/v1/search", q="dog", order=order, size=48)
        assert ids(page, order) == [match["photo"]["id"] for match in found["matches"]]
    assert have_loaded(page.locator(".relevance img").first)


def test_a_photo_shows_both_orders_reasons_suggestions_and_voters(page, memory, records):
    explanation = memory.get("/v1/explain", id="1", suggest=8)
    own = [tag for tag in explanation["tags"] if tag["source"] != "suggested"]
    page.goto(f"{memory.url}/#q=bridge&id=1")
    expect(page.locator(".typed li")).to_have_text(records[0]["tags"])
    expect(page.locator(".ranked bdi")).to_have_text([tag["tag"] for tag in own])
    assert page.locator(".suggestions .chip").count() == len(explanation["tags"]) - len(own) > 0
    widths = page.locator(".bar i:not(.negative)").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")
    assert widths == sorted(widths, reverse=True)
    assert widths[0] > widths[-1]

    page.locator(".ranked button").nth(1).click()
    expect(page.locator(".why h4")).to_contain_text(own[1]["tag"])
    expect(page.locator(".why li")).to_have_text(own[1]["reasons"])
    nearest = explanation["modalities"][0]["voters"][:15]
    strip = page.locator(".strip").first
    assert strip.locator(".agrees").count() == sum(own[1]["tag"] in voter["tags"] for voter in nearest)
    strip.locator(".voter").first.click()
    expect(page.locator(".typed li")).to_have_text(records[int(nearest[0]["id"]) - 1]["tags"])
    page.go_back()
    expect(page.locator(".typed li")).to_have_text(records[0]["tags"])


def test_a_photo_closes_by_key_button_and_backdrop(page, memory):
    page.goto(f"{memory.url}/#q=bridge")
    for close in (
        lambda: page.keyboard.press("Escape"),
        page.get_by_label("Close").click,
        lambda: page.mouse.click(2, 2),
    ):
        page.locator(".hit").first.click()
        expect(page.locator("#photo")).to_be_visible()
        close()
        expect(page).to_have_url(f"{memory.url}/#q=bridge")
        expect(page.locator("#photo")).to_be_hidden()


def test_scores_below_zero_and_missing_ones_are_drawn(page, records):
    odd = records[0] | {"tags": ["d700", "dog", "bridge"]}
    with serving(in_memory([odd, *records[1:]], Settings(method="nvvc"))) as http:
        page.goto(f"{http.url}/#id=1")
        rows = page.locator(".ranked li")
        expect(rows.filter(has_text="dog").locator(".negative")).to_be_visible()
        expect(rows.last).to_have_text("d700–")


def test_nothing_found_and_an_unknown_photo_are_said_plainly(page, memory):
    page.goto(f"{memory.url}/#q=unicorn&id=secret")
    expect(page.locator(".empty")).to_contain_text("No public photo has the tag unicorn")
    expect(page.locator("#notice")).to_contain_text("no photo has the id 'secret'")


def show_as_typed(page, photos):
    with serving(in_memory(photos)) as http:
        for photo in photos:
            page.goto(f"{http.url}/#{urlencode({'q': photo.tags[0] if photo.tags else '', 'id': photo.id})}")
            expect(page.locator("#photo h2")).to_have_text(photo.title or photo.id)
            assert page.locator(".typed li").all_text_contents() == photo.tags
            assert set(page.locator(".ranked bdi").all_text_contents()) >= set(photo.tags)
            if photo.tags:
                expect(page.locator(f'.relevance [data-id="{photo.id}"] .words')).to_be_attached()
            assert page.locator("body script, body img, bdi *").count() == 0


def test_awkward_records_show_as_typed(page, shared_data):
    show_as_typed(page, list(read_photos(shared_data / "samples" / "awkward.jsonl")))


def test_markup_stays_text_and_a_remote_picture_is_only_a_link(page, tmp_path):
    (file := tmp_path / "markup.jsonl").write_text(
        '{"id": "../a&b#c", "title": "<i>x</i>", "tags": ["<img src=x onerror=alert(1)>", "a&q=b"],'
        ' "url": "http://127.0.0.1:1/picture.jpg"}'
    )
    show_as_typed(page, list(read_photos(file)))
    expect(page.get_by_text("Original")).to_have_attribute("href", "http://127.0.0.1:1/picture.jpg")


def test_with_a_key_the_page_asks_for_it_and_shows_thumbnails(page, folder):
    with serving(in_memory(read_photos(folder), Settings(method="owner-order"), key=KEY)) as http:
        page.goto(f"{http.url}/#q=red")
        for key, hint in (("not-the-key", "this tab"), (KEY, "not accepted")):
            expect(page.locator("#unlock-hint")).to_contain_text(hint)
            page.get_by_label("Key", exact=True).fill(key)
            page.keyboard.press("Enter")
        expect(page.locator(".hit img[src]")).to_have_count(12)
        assert have_loaded(page.locator(".hit img"))
        page.locator(".hit").first.click()  # This method neither suggests nor has voters.
        expect(page.locator(".typed li")).to_have_text(["red", "wall"])
        assert KEY not in page.url


def test_the_documentation_works_offline_and_sends_its_example(page, memory):
    page.goto(f"{memory.url}/docs")
    page.get_by_text("Rank one photo's tags").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"tag": "bridge"')
