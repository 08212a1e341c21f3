"""The inspector's main uses in Firefox. Playwright drives only a build of its own, so this is Selenium."""

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tagrank_es import Settings, read_photos
from tests.service.browser.helpers import program
from tests.service.relay import relay_to
from tests.service.running import KEY, Http, in_memory, serving


class Firefox(webdriver.Firefox):
    def until(self, condition):
        return WebDriverWait(self, 90, 0.05, [StaleElementReferenceException]).until(lambda _: condition())

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def shown(self, selector):
        return self.until(lambda: next((one for one in self.all(selector) if one.is_displayed()), None))

    def press(self, *keys):
        ActionChains(self).send_keys(*keys).perform()


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # So that it reaches no host by name.
    with Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def test_searching_opening_a_photo_reloading_and_going_back(firefox, memory, records):
    firefox.get(f"{memory.url}/#q=dog")
    firefox.shown(".hit")
    firefox.shown("#query").clear()
    firefox.shown("#query").send_keys("bridge", Keys.ENTER)
    firefox.until(lambda: "bridge" in firefox.shown(".summary").text)
    firefox.shown(".more").click()
    firefox.until(lambda: len(firefox.all(".relevance .hit")) == 48)
    firefox.press(Keys.ENTER)  # The focus is on the first of the new photos.
    firefox.shown(".ranked li:last-child button").click()
    tag = firefox.shown(".why h4 b").text
    firefox.refresh()
    assert firefox.shown(".why h4 b").text == tag
    opened = memory.get("/v1/search", q="bridge", offset=24)["matches"][0]["photo"]
    assert [typed.text for typed in firefox.all(".typed li")] == opened["tags"]
    firefox.until(lambda: firefox.shown("path.chosen").get_dom_attribute("d"))
    firefox.press(Keys.ESCAPE)
    firefox.until(lambda: firefox.current_url.endswith("#q=bridge&n=48"))
    firefox.until(lambda: len(firefox.all(".relevance .hit")) == 48)
    firefox.back()
    firefox.until(lambda: "dog" in firefox.shown(".summary").text)


def test_an_outage_is_shown_and_can_be_retried(firefox, memory):
    with relay_to(memory.url) as relay:
        firefox.get(f"{relay.url}/#q=bridge")
        hit = firefox.shown(".hit")
        relay.state = "down"
        hit.click()
        assert "does not answer" in firefox.shown("#notice").text
        relay.state = "up"
        firefox.shown("#retry").click()
        assert firefox.shown("#photo h2").text
        firefox.until(lambda: not firefox.all("#notice")[0].is_displayed())


def test_the_key_thumbnails_a_verdict_and_the_review(firefox, folder):
    with serving(in_memory(read_photos(folder), Settings(vision=False), key=KEY, allow_writes=True)) as http:
        firefox.get(f"{http.url}/#q=red")
        firefox.shown("#key").send_keys(KEY, Keys.ENTER)
        firefox.until(lambda: firefox.shown(".hit img").get_property("naturalWidth") == 480)
        firefox.shown(".hit").click()
        firefox.shown(".why .confirm").click()
        firefox.shown(".why .confirm[aria-pressed=true]")
        assert [given["tag"] for given in Http(http.url, KEY).get("/v1/corrections")] == ["red"]
        firefox.get(f"{http.url}/#view=review")
        firefox.shown(".question h2")
        firefox.press("n")
        firefox.until(lambda: "1 verdict given" in firefox.shown(".review .verdicts").text)
        verdicts = [given["verdict"] for given in Http(http.url, KEY).get("/v1/corrections")]
        assert verdicts == ["confirm", "reject"]
