"""The review page after the guide's three nights, in Chromium."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
NIGHTS = """
cp -r "$clone/samples/nights" exports
hatefilter scan exports --output-dir scanned --seen scanned/.seen.db \
    --recheck --flag-on threat --summary scanned/.last-night.json
hatefilter report scanned --recheck --flag-on threat --by channel -o report.html
"""


def draw(shell: Callable[[str, Path], str], picture: Path) -> None:
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        shell(NIGHTS, Path(folder))
        page = playwright.chromium.launch(executable_path=browser).new_page(
            viewport={"width": 1200, "height": 620}
        )
        page.goto(Path(folder, "report.html").as_uri())
        page.check("#reveal")
        page.locator("li .right").first.click()
        page.screenshot(path=picture)
