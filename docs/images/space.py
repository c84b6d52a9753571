"""Retakes space.png."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from rored_space.server import serve

server = serve()
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(f"{server.local_url}en")
    page.wait_for_selector(".answer svg")
    page.screenshot(path=Path(__file__).with_suffix(".png"), full_page=True, animations="disabled")
server.close()
