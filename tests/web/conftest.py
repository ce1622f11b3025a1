import pytest
from playwright.sync_api import expect, sync_playwright

from support import needs
from support.page import Server

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Chromium would draw the address bar's menus, and keep a spare renderer, for each test's window.
UNSEEN = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess"
)
LEAN = ["--disable-gpu", "--disable-software-rasterizer", f"--disable-features={UNSEEN}"]
PATIENCE = 90_000  # milliseconds, for a busy machine
expect.set_options(timeout=PATIENCE)


@pytest.fixture
def serve():
    servers = []

    def start(*args):
        servers.append(Server(*args))
        return servers[-1]

    yield start
    for server in servers:
        if not server.client.is_closed:
            server.stop()


@pytest.fixture(scope="package")  # its event loop must not outlast these tests
def browser():
    program, flags = needs("chromium"), [*OFFLINE, *LEAN, "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser):
    """Open a tab. Any script error, or breach of the content security policy, fails the test."""
    contexts, faults = [], []

    def open_tab(url, has_clock=False, beside=None, **options):
        if not beside:
            contexts.append(browser.new_context(reduced_motion="reduce", **options))
        tab = (beside.context if beside else contexts[-1]).new_page()
        tab.set_default_timeout(PATIENCE)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        if has_clock:  # to skip a wait
            tab.clock.install()
        tab.goto(url)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults
