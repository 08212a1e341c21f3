"""The inspector's view of one photo."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tagrank_es import Settings, read_photos
from tests.service.browser.helpers import PHONE, settled
from tests.service.running import in_memory, serving

LONG_TAG = "llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch"


def test_a_photo_shows_both_orders_reasons_suggestions_and_voters(page, either, records):
    explanation = either.get("/v1/explain", id="1", suggest=8)
    own = [tag for tag in explanation["tags"] if tag["source"] != "suggested"]
    page.goto(f"{either.url}/#q=bridge&id=1")
    expect(page.locator(".typed li")).to_have_text(records[0]["tags"])
    expect(page.locator(".ranked bdi")).to_have_text([tag["tag"] for tag in own])
    assert page.locator(".suggestions .chip").count() == len(explanation["tags"]) - len(own) > 0
    expect(page.locator(".ranked .kind")).to_have_text([tag["kind"] for tag in own])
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


def test_back_does_not_reopen_closed_photos(page, memory):
    page.goto(f"{memory.url}/#q=dog")
    page.locator("#common").get_by_text("bridge", exact=True).click()
    expect(page.locator(".summary")).to_contain_text("bridge")
    for number in range(2):
        page.locator(".hit").nth(number).click()
        page.locator(".voter").first.click()
        settled(page)
        page.get_by_label("Close").click()
        expect(page).to_have_url(f"{memory.url}/#q=bridge")
    page.go_back()
    expect(page).to_have_url(f"{memory.url}/#q=dog")
    expect(page.locator("#photo")).to_be_hidden()


def test_a_photo_from_a_shared_link_closes_to_its_search(page, memory):
    page.goto(f"{memory.url}/#q=bridge&n=48&id=1")
    page.locator(".voter").first.click()
    settled(page)
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{memory.url}/#q=bridge&n=48")
    expect(page.locator("#photo")).to_be_hidden()


def test_the_chosen_tag_survives_reload_and_back(page, memory):
    page.goto(f"{memory.url}/#q=bridge&id=1")
    chosen = page.locator(".ranked bdi").last
    chosen.click()
    tag = chosen.inner_text()
    page.reload()
    expect(page.locator(".why h4 b")).to_have_text(tag)
    page.get_by_text("Search for this tag").click()
    expect(page.locator("#photo")).to_be_hidden()
    page.go_back()
    expect(page.locator(".why h4 b")).to_be_visible()
    expect(page.locator(".why h4 b")).to_have_text(tag)


def test_tags_under_the_lowest_score_are_shown_as_removed(page, records):
    with serving(in_memory(records, Settings(min_score=0.5))) as http:
        removed = [tag["tag"] for tag in http.get("/v1/rank", id="1")["removed"]]
        page.goto(f"{http.url}/#id=1")
        expect(page.locator(".ranked .removed bdi")).to_have_text(removed)


def test_removing_tags_by_score_and_kind_can_be_tried_and_survives_a_reload(page, records):
    with serving(in_memory(records[:100], Settings(drop_kinds="gear"))) as http:
        tags = http.get("/v1/explain", id="1")["tags"]
        removed, gear = page.locator(".ranked .removed bdi"), page.locator("select[name=gear]")
        page.goto(f"{http.url}/#id=1")
        expect(removed).to_have_text([tag["tag"] for tag in tags if tag["kind"] == "gear"])
        page.get_by_text("Try removing tags").click()
        gear.select_option("by score")
        expect(removed).to_have_count(0)
        gear.select_option("keep")
        page.get_by_label("Lowest score").fill("1")
        page.keyboard.press("Enter")
        for _ in range(2):
            expect(removed).to_have_text([tag["tag"] for tag in tags if tag["kind"] != "gear"])
            expect(gear).to_have_value("keep_kinds")
            page.reload()


@pytest.mark.parametrize("size", [PHONE, {"width": 1280, "height": 720}], ids=["phone", "desktop"])
def test_the_chosen_tag_is_whole_and_in_sight_with_its_explanation(page, records, size):
    many = records[0] | {"tags": [*records[0]["tags"], *(f"word{n}" for n in range(40)), LONG_TAG]}
    page.set_viewport_size(size)
    with serving(in_memory([many, *records[1:50]], Settings(method="owner-order"))) as http:
        page.goto(f"{http.url}/#id=1&tag={LONG_TAG}")
        chosen = page.locator(".ranked [aria-pressed=true]")
        expect(chosen).to_contain_text(LONG_TAG)
        expect(chosen).to_be_in_viewport(ratio=0.95)
        expect(page.locator(".why h4")).to_be_in_viewport(ratio=0.95)
        expect(page.get_by_label("Close")).to_be_in_viewport()
        row, why = chosen.bounding_box(), page.locator(".why").bounding_box()
        assert row["y"] + row["height"] <= why["y"] or row["x"] + row["width"] <= why["x"]
        cut = "all => all.filter(part => part.scrollWidth > part.clientWidth + 1).length"
        assert page.locator("#photo, .orders, .orders li, .orders bdi").evaluate_all(cut) == 0


def test_the_region_of_the_chosen_tag_is_drawn(page, red_squares):
    with serving(in_memory(read_photos(red_squares), Settings(vision=True))) as http:
        (hit, *_) = http.get("/v1/search", q="red square", tagged=True)["matches"]
        page.goto(f"{http.url}/#{urlencode({'id': hit['photo']['id'], 'tag': 'red square'})}")
        box, image = (page.locator(f".subject {part}").bounding_box() for part in (".named", "img"))
        middle = image["x"] + image["width"] / 2
        assert image["x"] <= box["x"] < box["x"] + box["width"] / 2 < middle
        page.locator(".ranked").get_by_text("giraffe").click()
        expect(page.locator(".region-note")).to_contain_text("In no one part does the model see giraffe.")
        expect(page.locator(".region > rect")).to_have_class(["salient"])


def test_scores_below_zero_and_missing_ones_are_drawn(page, records):
    odd = records[0] | {"tags": ["d700", "dog", "bridge"]}
    with serving(in_memory([odd, *records[1:]], Settings(method="nvvc"))) as http:
        page.goto(f"{http.url}/#id=1")
        rows = page.locator(".ranked li")
        expect(rows.filter(has_text="dog").locator(".negative")).to_be_visible()
        expect(rows.last).to_have_text("d700gear–")


def show_as_typed(page, photos):
    with serving(in_memory(photos)) as http:
        for photo in photos:
            view = {"q": photo.tags[0] if photo.tags else "", "tagged": "true", "id": photo.id}
            page.goto(f"{http.url}/#{urlencode(view)}")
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
