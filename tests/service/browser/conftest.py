"""One Chromium for all the tests of the pages."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.browser.helpers import program

PATIENCE = 90_000  # Milliseconds. Only a failing test, or one on a very busy machine, takes so long.
_OURS = ("http://127.0.0.1:", "https://127.0.0.1:", "data:", "blob:")
_ARGUMENTS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def browser():
    """One profile too, since making one costs more than most tests do."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_ARGUMENTS)
        context = launched.new_context(ignore_https_errors=True, reduced_motion="reduce")
        context.set_default_timeout(PATIENCE)
        context.new_page()  # It keeps the window open between tests.
        yield context


@pytest.fixture
def page(browser):
    """Fails its test on a script error, an alert, a broken policy, or a request to anything but loopback."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(_OURS) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
