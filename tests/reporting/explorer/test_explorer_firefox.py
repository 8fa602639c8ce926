"""Saving and copying differ between browsers, so they are tried in Firefox too."""

import shutil
from xml.etree.ElementTree import parse

import pytest
from matplotlib.image import imread

from balustrade import explore
from helpers.examples import lacking
from helpers.explorer import small_study

pytestmark = pytest.mark.long


@pytest.fixture
def firefox(tmp_path):
    """Firefox, which saves into `tmp_path`. Marionette is Mozilla's own driver for it."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        lacking("needs firefox-esr")
    try:
        from marionette_driver.marionette import Marionette
    except ImportError:
        lacking("needs marionette_driver")
    preferences = {
        "browser.download.dir": str(tmp_path),
        "browser.download.folderList": 2,
        "browser.download.useDownloadDir": True,
        "browser.download.alwaysOpenPanel": False,
    }
    driver = Marionette(
        port=0,
        bin=program,
        app="fxdesktop",
        app_args=["--offline"],
        headless=True,
        prefs=preferences,
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        driver.start_session()
        driver.timeout.implicit = 30
        yield driver
    finally:
        driver.cleanup()


def test_saving_copying_and_reloading(firefox, tmp_path):
    from marionette_driver import Wait
    from marionette_driver.keys import Keys

    def find(selector):
        return firefox.find_element("css selector", selector)

    def save(button, name):
        find(f"#format option:nth-child({1 if name.endswith('png') else 2})").click()
        find(button).click()
        return Wait(firefox, timeout=30).until(
            lambda _: [path for path in tmp_path.glob(name) if path.stat().st_size]
        )[0]

    dump, trees = small_study(tmp_path)
    explore(dump, tmp_path / "page.html", reference=trees, heads="L1H1")
    firefox.navigate((tmp_path / "page.html").as_uri())
    find("body[data-ready]")

    find("#selected").click()
    find("#copy").click()
    Wait(firefox, timeout=30).until(lambda _: find("#copied").text.startswith("Copied."))
    find("#search").send_keys(Keys.CONTROL, "v")
    assert find("#search").get_property("value").endswith(f"{trees} --heads L1H1")

    pixels = imread(save("#save-heatmap", "small.sentence1.L1H1.*.png"))[..., :3]
    # Six of the 36 cells are black, and each is 36 pixels wide. The key and letters add a little.
    assert 5 < (pixels.max(axis=-1) == 0).sum() / 36**2 < 12
    texts = {
        *parse(save("#save-tree", "small.sentence1.balusters.paper.L1H1.trees.*.svg"))
        .getroot()
        .itertext()
    }
    assert texts >= {"extracted", "reference", "NP", "Heads: L1H1"}

    find(".baluster").click()
    firefox.refresh()
    find("body[data-ready]")
    assert find("#verdict").text == "The reference agrees: it has this phrase (NP)."
