"""The key, TLS, and the API page."""

import ssl

from playwright.sync_api import expect

from benchmarks.service_process import ServiceProcess
from tagrank_es import Index, Settings, read_photos
from tests.elastic.test_secured import connection as connection
from tests.service.browser.helpers import have_loaded, unlock
from tests.service.relay import relay_to
from tests.service.running import KEY, in_memory, serving


def test_with_a_key_the_page_asks_for_it_and_shows_thumbnails(page, folder):
    with serving(
        in_memory(read_photos(folder), Settings(method="owner-order", vision=False), key=KEY)
    ) as http:
        page.goto(f"{http.url}/#q=red&tagged=true")
        for key, hint in (("not-the-key", "this tab"), (KEY, "not accepted")):
            expect(page.locator("#unlock-hint")).to_contain_text(hint)
            unlock(page, key)
        expect(page.locator(".hit img[src]")).to_have_count(12)
        assert have_loaded(page.locator(".hit img"))
        page.locator(".hit").first.click()  # This method neither suggests nor has voters.
        expect(page.locator(".typed li")).to_have_text(["red", "wall"])
        assert KEY not in page.url


def test_escape_on_the_key_prompt_leaves_a_way_back_to_it(page, records):
    with serving(in_memory(records[:50], key=KEY)) as http:
        page.goto(http.url)
        expect(page.locator("#unlock")).to_be_visible()
        page.keyboard.press("Escape")
        page.get_by_text("Enter the key").click()
        unlock(page)
        expect(page.locator(".hit").first).to_be_visible()
        expect(page.locator("#locked")).to_be_hidden()


def test_behind_tls_over_a_cluster_that_needs_tls_and_credentials(page, connection):
    Index(connection).rerank()
    variables = {"ES": connection.url, "CA_FILE": str(connection.ca_file), "USER": "reader"}
    variables |= {"PASSWORD": connection.password, "SERVE_KEY": KEY}
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(connection.ca_file, connection.ca_file.with_name("key.pem"))
    with (
        ServiceProcess(env={f"TAGRANK_{name}": value for name, value in variables.items()}) as service,
        relay_to(service.url, tls) as proxy,
    ):
        page.goto(f"{proxy.url}/#q=dog")
        unlock(page)
        page.locator(".relevance .hit").first.click()
        expect(page.locator(".voter").first).to_be_visible()
        expect(page.locator("#about")).to_contain_text("in Elasticsearch")
        assert connection.password not in page.content() + service.output()


def test_the_api_page_works_offline_reuses_the_key_and_describes_the_record(page, records):
    with serving(in_memory(records, key=KEY)) as http:
        page.goto(http.url)
        unlock(page)
        page.get_by_role("link", name="API").click()
        page.get_by_text("Rank one photo's tags").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"tag": "bridge"')
        for status in (400, 401):
            expect(page.locator(f".response[data-code='{status}']")).to_be_visible()
        record = page.locator(
            ".models article", has=page.get_by_role("button", name="Record", exact=True)
        ).first
        record.get_by_text("Expand all").first.click()
        fields = http.get("/openapi.json")["components"]["schemas"]["Record"]["properties"]
        expect(record).to_contain_text(fields["title"]["description"].replace("`", ""))
