"""What a user does in Galaxy's pages."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlparse

from playwright.sync_api import sync_playwright

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def new_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", *_OFFLINE]
        )
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        page.set_default_timeout(120_000)
        yield page


def open_history(page, url, history):
    """Galaxy's home page, with this history as the current one."""
    page.request.get(f"{url}/history/set_as_current?id={history}")
    page.goto(url)


def upload(page, paths):
    """Through the upload dialog, with every type left to Galaxy's detection."""
    page.click("#activity-upload")
    page.locator("#regular input[type=file]").set_input_files(paths)
    _send(page, len(paths))


def paste(page, addresses):
    """Through the upload dialog's "Paste/Fetch data"."""
    page.click("#activity-upload")
    page.click("#regular #btn-new")
    page.locator("#regular textarea").fill("\n".join(addresses))
    _send(page, 1)


def _send(page, rows):
    page.click("#regular #btn-start")
    page.wait_for_function("rows => document.querySelectorAll('.upload-success').length === rows", arg=rows)
    page.click("#regular #btn-reset")
    page.click("#regular #btn-close")


def fill_workflow_form(page, url, workflow, datasets, texts):
    page.goto(f"{url}/workflows/run?id={workflow}")
    for label, name in datasets.items():
        field = page.locator(f'[data-label="{label}"]')
        field.locator(".multiselect").click()
        field.locator(".multiselect__option", has_text=f": {name}").first.click()
    for label, text in texts.items():
        page.locator(f'[data-label="{label}"] input').fill(text)


def run_workflow(page):
    """Submits the form, and returns the invocation's id."""
    page.click("#run-workflow")
    page.wait_for_url("**/workflows/invocations/*")
    invocation = urlparse(page.url).path.rpartition("/")[2]
    page.goto("about:blank")  # the page's animations would take a core from the jobs
    return invocation
