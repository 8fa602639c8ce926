import pytest


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for a whole file, since opening one takes longer than most tests."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(permissions=permissions) as context:
        opened, problems = context.new_page(), []
        opened.set_default_timeout(20_000)
        opened.on("console", lambda note: note.type == "error" and problems.append(note.text))
        opened.on("pageerror", problems.append)
        local = "file:", "data:", "blob:"
        context.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
        yield opened, problems


@pytest.fixture
def page(tab):
    """That tab, at a laptop's size. It must log no error and ask the network for nothing."""
    opened, problems = tab
    problems.clear()
    opened.set_viewport_size({"width": 1280, "height": 800})
    yield opened
    assert problems == []


@pytest.fixture(params=[1280, 390])
def any_screen(page, request):
    page.set_viewport_size({"width": request.param, "height": 800})
    return page
