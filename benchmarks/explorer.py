"""The explorer's size, and the time from switching a head until the page is drawn again."""

import shutil
from statistics import median

from playwright.sync_api import sync_playwright

import balustrade
from benchmarks.setting import MissingError, Setting, report

# A task that is queued from an animation frame runs once that frame has been painted.
SWITCH = """async (box) => {
  const started = performance.now();
  box.click();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


def explorer(setting: Setting) -> None:
    golden, dump, path = (
        setting.input("golden"),
        setting.scratch / "dump",
        setting.scratch / "page.html",
    )
    balustrade.import_attention(golden / "attentions.npz", golden / "tokens.txt", dump)
    balustrade.explore(dump, path, reference=golden / "reference.mrg", sentences=20)
    title, size = "The explorer: 20 sentences, 96 heads", f"{path.stat().st_size / 1e6:.2f} MB"
    report(title, size)
    if not (program := shutil.which("chromium")):
        raise MissingError("chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=program, args=quiet).new_page()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        times = []
        for sentence in range(20):
            page.select_option("#sentence", index=sentence)
            page.wait_for_timeout(200)
            times += [page.locator("#heads input").nth(sentence).evaluate(SWITCH) for _ in range(2)]
    print(
        f"  a switch redraws in {median(times):.0f} ms at the median, and {max(times):.0f} at most"
    )
