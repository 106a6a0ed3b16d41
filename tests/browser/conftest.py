import os

import driving
import pytest
from playwright.sync_api import expect

# A page lives for seconds here, which is too short to repay optimising or collecting its scripts.
THRIFTY = (
    "--disable-gpu",
    "--js-flags=--no-turbofan --no-maglev --no-flush-bytecode --no-enable-lazy-source-positions "
    "--min-semi-space-size=32 --initial-old-space-size=400",
)
# Streamlit's spinners and fades would be painted in software, sixty times a second.
STILL = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(
        '[class*=st-emotion-cache] {animation: none !important; transition: none !important}');
    document.adoptedStyleSheets.push(sheet);
}"""

# Only a failing test waits this long.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    # The shell draws as Chromium does, without the cost of a window's own toolbars.
    path = driving.chromium_path("chromium-headless-shell")
    if path is None:
        give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        give_up("browser tests need Chromium on PATH")
    with driving.chromium(*THRIFTY, path=path) as browser:
        yield browser


@pytest.fixture(scope="package")
def full_browser(browser):
    """For phones: a tap on a point shows its label in Chromium, but not in the shell."""
    with driving.launch(browser.browser_type, *THRIFTY) as full:
        yield full


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    with driving.Server(cwd=elsewhere, env={"SCIKIT_LEARN_DATA": str(elsewhere)}) as server:
        yield server


@pytest.fixture(scope="package")
def spare_tabs():
    """A tab that has compiled Streamlit and Plotly opens the app in half the time."""
    return []


@pytest.fixture
def visit(request, browser, server, spare_tabs):
    """Opens a path as a new visitor. No test may end with an error or an outside request."""
    visitors, reusable, logged = [], [], len(server.log())

    def visit(path="/", url=server.url, viewport=driving.VIEWPORT, color_scheme="light", **device):
        ordinary = url == server.url and not device
        if ordinary and spare_tabs:
            visitor = spare_tabs.pop()
        else:
            own = request.getfixturevalue("full_browser") if device.get("is_mobile") else browser
            visitor = driving.Visitor(own, url, viewport=viewport, **device)
            visitor.context.add_init_script(STILL)
        visitors.append(visitor)
        if ordinary:
            reusable.append(visitor)
        visitor.page.set_viewport_size(viewport)
        visitor.page.emulate_media(color_scheme=color_scheme, reduced_motion="no-preference")
        return visitor.open(path)

    yield visit
    errors = [error for visitor in visitors for error in visitor.errors]
    outside = [
        url
        for visitor in visitors
        for url in visitor.requests
        if not url.startswith((visitor.url, "data:", "blob:"))
    ]
    for visitor in reversed(visitors):
        if visitor in reusable and not visitor.page.is_closed():
            visitor.forget()
            spare_tabs.append(visitor)
        else:
            visitor.context.close()
    assert errors == []
    assert outside == []
    assert "Traceback" not in server.log()[logged:]
