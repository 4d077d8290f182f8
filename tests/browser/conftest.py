import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import WINDOW, find_chromium, launch
from tests.support.services import PATIENCE


@pytest.fixture(scope="module")
def browser():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        expect.set_options(timeout=1000 * PATIENCE)
        if not find_chromium(playwright):
            pytest.skip("Install Chromium, or run: .venv/bin/playwright install chromium")
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Gives a page in a window of its own.

    The test fails on a script's error, a server's error, a breach of the content security policy,
    or a request to anywhere but the site.
    """
    contexts, faults = [], []

    def open_page(site):
        context = browser.new_context(base_url=site, viewport=WINDOW, locale="en-GB")
        context.set_default_timeout(1000 * PATIENCE)
        contexts.append(context)

        def on_console(message):
            if "Content Security Policy" in message.text:
                faults.append(f"{page.url}: {message.location} {message.text}")

        def on_request(request):
            if not request.url.startswith((site, "blob:", "data:")):
                faults.append(f"A request went to {request.url}")

        def on_response(response):
            if response.status == 500:
                faults.append(f"The server failed at {response.url}")
                # Or the test would wait minutes for what is never coming.
                page.close()

        page = context.new_page()
        page.on("response", on_response)
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        page.on("console", on_console)
        page.on("request", on_request)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_for(live_server, new_page, client_for):
    """Gives a page that is signed in as a user, on the test's own database."""

    def sign_in(user):
        page, name = new_page(live_server.url), settings.SESSION_COOKIE_NAME
        session = client_for(user).cookies[name].value
        page.context.add_cookies([{"name": name, "value": session, "url": live_server.url}])
        return page

    return sign_in
