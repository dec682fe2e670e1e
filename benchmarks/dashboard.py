"""Times the dashboard in headless Chromium: python -m benchmarks.dashboard --folder DIR

The stores are those of `benchmarks.stores`. A time runs from the click or the key to the
moment at which the result is on the page, and includes the browser driver's own delays.
"""

import argparse
import re
import sys
import tempfile
from statistics import median
from time import perf_counter

from benchmarks.stores import RUN, generated_store
from latentgraph import report
from tests.dashboard.browsing import chromium, served, settled, watched

REPEATS = 5
TARGETS = {  # milliseconds
    "claim opens": 1000,
    "claim's page is complete": None,
    "slider step": 300,
    "Run page": 2000,
    "strip exports": 3000,
    "search": None,
    "Findings page": None,
}


def timed(act, *waits):
    """Milliseconds from the act to the end of each wait."""
    start = perf_counter()
    act()
    return [(wait(), 1000 * (perf_counter() - start))[1] for wait in waits]


def click(link):
    """The driver's own click first waits some frames for the element to stand still."""
    return lambda: link.evaluate("element => element.click()")


def until(page, condition, argument=None):
    """The driver's usual waits look again only after up to half a second."""
    return lambda: page.wait_for_function(condition, arg=argument, polling=10)


def shows(page, selector):
    return until(page, "selector => document.querySelector(selector)", selector)


def complete(page):
    return shows(page, ".stApp[data-test-script-state=notRunning]")


def open_claim(page, number):
    """Open means that its heading, its drawn graph and its findings are there."""
    link = page.locator(".lg-list a").nth(number)
    text = link.locator("span").first.inner_text()
    claim = re.search(r"claim=(\w+)", link.get_attribute("href"))[1]
    page.evaluate(
        """text => {
          window.drawn = false;
          const frame = document.querySelector('.lg-graph');
          const loaded = () => (window.drawn = frame.srcdoc.includes(text));
          frame.addEventListener('load', loaded, {once: true});
        }""",
        text,
    )
    there = "claim => window.drawn && document.querySelector(`.lg-side[data-claim='${claim}']`)"
    return timed(click(link), until(page, there, claim), complete(page))


def step_slider(page):
    graph = page.locator(".lg-graph").content_frame
    slider = graph.get_by_role("slider")
    slider.press("Home")
    times = []
    for layer in range(1, 2 * REPEATS + 1):
        beside = until(page, "s => document.querySelector(s).checkVisibility()", _reading(layer))
        times += timed(lambda: page.keyboard.press("ArrowRight"), beside)
        assert graph.locator("#place").inner_text() == f"Layer {layer}"
    return times


def _reading(layer):
    return f".lg-reading[data-layer='{layer}']"


def export_strip(page):
    page.get_by_role("button", name=re.compile("Export$")).click()
    button = page.get_by_role("button", name="PDF")
    button.wait_for()

    def download():
        with page.expect_download() as started:
            click(button)()
        assert started.value.path().read_bytes().startswith(b"%PDF")

    took = timed(download, lambda: None)
    page.keyboard.press("Escape")
    return took


def search(page, word):
    box = page.get_by_role("textbox", name="Search claims")
    box.focus()
    found = "w => [...document.querySelectorAll('.lg-list a')].every(a => a.innerText.includes(w))"
    return timed(lambda: (box.fill(word), box.press("Enter")), until(page, found, word))


def visit(page, name, sign):
    link = page.locator(".lg-nav").get_by_role("link", name=name, exact=True)
    return timed(click(link), shows(page, sign), complete(page))[1:]


def measure(page, url):
    times = {name: [] for name in TARGETS}
    page.goto(f"{url}?run={RUN}")
    page.get_by_role("img", name="Strip").wait_for()
    settled(page)
    for number in range(1, REPEATS + 1):
        opened, completed = open_claim(page, number)
        times["claim opens"].append(opened)
        times["claim's page is complete"].append(completed)
        times["strip exports"] += export_strip(page)
    times["slider step"] = step_slider(page)
    for word in ("Peru", "Kenya", "Japan"):
        times["search"] += search(page, word)
    for _ in range(3):
        times["Run page"] += visit(page, "Run", "img[alt='Similarity of all layers']")
        times["Findings page"] += visit(page, "Findings", ".lg-findings")
    return times


def judged(browser, store, name):
    """Whether every target is met."""
    report(store=store, run=RUN, keep=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        served(store.address, folder) as app,
        watched(browser, app.announced) as page,
    ):
        times = measure(page, app.url)
    met = True
    for step, target in TARGETS.items():
        took = median(times[step])
        verdict = target and f"target {target:4} ms  {'MISSED' if took > target else 'met'}"
        met &= took <= (target or took)
        print(
            f"{name}  {step:25} median {took:5.0f} ms  slowest {max(times[step]):5.0f} ms  "
            f"{verdict or ''}",
            flush=True,
        )
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", required=True, help="where the generated stores are kept")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1400, 14000])
    parser.add_argument("--engine", choices=["embedded", "neo4j"], help="default: both")
    options = parser.parse_args()
    met = True
    with chromium() as browser:
        for engine in [options.engine] if options.engine else ["embedded", "neo4j"]:
            for size in options.sizes:
                with generated_store(options.folder, engine, size) as store:
                    met &= judged(browser, store, f"{engine:8} {size:6,} claims")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
