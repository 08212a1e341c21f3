import os
import shutil

import pytest
from playwright.sync_api import expect

from tests.service.running import KEY

PHONE = {"width": 320, "height": 640}


def program(*names):
    """The first of these that is installed."""
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"install {names[0]} for these tests")
    return found


def unlock(page, key=KEY):
    page.get_by_label("Key", exact=True).fill(key)
    page.keyboard.press("Enter")


def settled(page):
    expect(page.locator("#busy")).to_be_hidden()


def ids(page, side):
    return page.locator(f".{side} .hit").evaluate_all("links => links.map(link => link.dataset.id)")


def have_loaded(images):
    expect(images.first).to_be_visible()
    return images.evaluate_all("all => Promise.all(all.map(image => image.decode().then(() => true)))")
