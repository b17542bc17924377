"""One Chromium and one `kg serve` for all tests in a browser."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from kg.api.graph import open_store
from kg.review.reviewer import Reviewer
from tests.kg.reviewing import lantern
from tests.made_up import QA, entry, library, pruning_papers, record, result

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PATIENCE_MILLISECONDS = 60_000
HOSTILE = """=1+1 <script>document.title="ran"</script> "double" 'single' <img src=x>"""
TOKEN = "made-up-token"

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@pytest.fixture(scope="module")
def browser():
    """While Playwright runs, it holds this thread's event loop, which the MCP tests need."""
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        path = found or pytest.skip("needs chromium")
        started = playwright.chromium.launch(executable_path=path, args=FLAGS.split())
        yield started
        started.close()


@pytest.fixture
def page(browser):
    """Fails its test on a script's error, or on a request to another site."""
    context, faults = browser.new_context(viewport={"width": 1300, "height": 800}), []
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    opened = context.new_page()
    opened.on("pageerror", faults.append)
    opened.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    opened.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
    yield opened
    context.close()
    assert faults == []


def command(folder, *arguments):
    environment = {**os.environ, "KG_STORE": f"{folder}/store", "KG_CACHE": f"{folder}/cache"}
    return {"args": [sys.executable, "-m", "kg", *arguments], "env": environment, "text": True}


def kg(folder, *arguments):
    return subprocess.run(**command(folder, *arguments), stdout=subprocess.PIPE, check=True).stdout


@contextmanager
def server(folder, records, *arguments):
    with open_store(folder / "store") as graph:
        graph.add_all(records)
    started = command(folder, "serve", "--port", "0", *arguments)
    with subprocess.Popen(**started, stderr=subprocess.PIPE) as process:
        try:
            found = (re.search(r"Serving .* at (\S+)", line) for line in process.stderr)
            yield next(filter(None, found))[1]
        finally:
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
    assert (process.returncode, said) == (0, "")


def drop(page, name, content):
    make = """([name, hex]) => {
        const data = new DataTransfer();
        const bytes = Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
        data.items.add(new File([bytes], name));
        return data;
    }"""
    files = page.evaluate_handle(make, [name, content.hex()])
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def crowded_papers():
    """A ranking with many conditions, its lesser neighbours, and a ranking of no paper."""
    imagenet = {"task": "Image Classification", "dataset": "ImageNet", "metric": "Accuracy"}
    coco = {"task": "Object Detection", "dataset": "COCO", "metric": "box AP"}
    german = {"task": "Machine Translation", "dataset": "WMT2014 English-German", "metric": "BLEU"}
    lesser = [
        result("Eye", "50.0", **imagenet | {"dataset": "ImageNet-A"}),
        result("Eye", "3.5", **imagenet | {"metric": "FID"}),
        result("Eye", "40.0", **coco | {"metric": "AP50"}, split=None),
        result("Old", "70.0", **imagenet | {"metric": "Top-5 Accuracy"}, role="baseline"),
        result("Odd", "99.0", **imagenet, confidence=0.1),
        result("Tongue", "28.0", **german),
    ]
    for n in range(14):
        conditions = {f"setting {n}": "on"} | ({"extra data": "yes"} if n % 2 else {})
        own = result(f"Eye{n}", f"{70 + n}.0", **imagenet, conditions=conditions)
        box = result(f"Eye{n}", f"{40 + n}.0", **coco, split=None)
        yield record(30 + n, own, box, *(() if n else lesser), date=f"{2010 + n}")


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    odd = {"task": "Unspecified", "dataset": "Stanford Questions", "metric": "Oddity"}
    found = [entry(odd, origin="discovered")]
    hostile_name = dict.fromkeys(QA, HOSTILE)
    hostile = result(
        HOSTILE, "50", **hostile_name, conditions={HOSTILE: HOSTILE}, reasons=(HOSTILE,)
    )
    hostile = replace(hostile, evidence=replace(hostile.evidence, caption=HOSTILE), known=False)
    records = [
        *library(),
        lantern(),
        *pruning_papers(),
        *crowded_papers(),
        record(7, result("Stray", "95.0", **odd, known=False), catalog=found),
        *(
            replace(
                record(
                    number,
                    hostile,
                    title=HOSTILE,
                    authors=(HOSTILE,),
                    source=HOSTILE,
                    code_urls=("javascript:document.title='ran'",),
                    catalog=[entry(hostile_name, direction="higher")],
                ),
                warnings=(HOSTILE,),
            )
            for number in (10, 11)
        ),
    ]
    with server(folder, records, "--token", TOKEN) as url, open_store(folder / "store") as graph:
        yield url, graph


@pytest.fixture
def site(served):
    """The URL and store of the shared server. A test's corrections are undone after it."""
    yield served
    graph = served[1]
    for correction in reversed(graph.papers.corrections()):
        Reviewer(graph).undo(correction.id)


@pytest.fixture
def url(site, page):
    page.add_init_script(f"localStorage.setItem('token', '{TOKEN}')")
    return site[0]
