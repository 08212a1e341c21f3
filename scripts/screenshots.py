"""Retakes the inspector's pictures in docs/, from the made-up sample, with the installed Chromium.

python -m scripts.screenshots
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.service_process import ServiceProcess
from tagrank_es.sample.photos import sample_photos
from tagrank_es.writers import write_records

DOCS = Path(__file__).parents[1] / "docs"
KEY = "a-key-for-the-screenshots"
# Each picture's address, what must have appeared, and its height.
VIEWS = {
    "inspector": ("q=bridge", ".hit", 720),
    "inspector-photo": ("q=bridge&id=13&tag=bridge", ".voter", 900),
    "inspector-review": ("view=review", ".question h2", 600),
}


def take(url: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(f"sessionStorage.setItem('tagrank-key', '{KEY}')")
        for name, (address, awaited, height) in VIEWS.items():
            page.set_viewport_size({"width": 1_400, "height": height})
            page.goto(f"{url}/#{address}")
            page.locator(awaited).first.wait_for(timeout=120_000)
            page.locator("#busy").wait_for(state="hidden")
            page.screenshot(path=DOCS / f"{name}.png", animations="disabled")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write_records(sample_photos(), sample := Path(folder, "sample.jsonl"))
        with ServiceProcess(sample, "--allow-writes", env={"TAGRANK_SERVE_KEY": KEY}) as service:
            take(service.url)
