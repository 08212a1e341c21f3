"""One Chromium for all the tests of the pages."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.browser.helpers import program

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """Fails its test on a script error, an alert, a broken policy, or a request to anything but loopback."""
    page, faults = browser.new_page(ignore_https_errors=True), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.route(
        lambda url: not url.startswith(("http://127.0.0.1:", "https://127.0.0.1:")),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert not faults
