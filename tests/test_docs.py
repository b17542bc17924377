"""Runs the examples of the README and the docs, page by page, and follows their links."""

import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import pytest
import requests
from typer.main import get_command

from kg.cli.main import build_app, main
from kg.queries.canned import canned_queries
from tests import servers

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- needs .*\n)?```(sh|python)\n([\s\S]*?)^```", re.MULTILINE)
OXIGRAPH, PORT = "http://127.0.0.1:7878", "8000"
PRINTED = {"README.md": "1 Quill 93.1 2 Table 1"}
WRITTEN = {"graph.md": "graph.nq.gz"}


class Example(NamedTuple):
    needs: str
    language: str
    text: str

    @property
    def commands(self):
        return self.text.replace("\\\n", " ").splitlines() if self.language == "sh" else []


def examples(page):
    return [Example(*found) for found in BLOCK.findall(page.read_text("utf-8"))]


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_kg(arguments):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert not stop.value.code, arguments


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    """What the pages take for granted: the samples, `papers/`, `paper.pdf` and a store."""
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(ROOT / "samples", folder / "samples")
    shutil.copytree(ROOT / "samples/papers", folder / "papers")
    shutil.copy(folder / "papers/lantern-reader.pdf", folder / "paper.pdf")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run_kg(["build", "papers", "--jobs", "1", "--store", "kg-store"])
    return folder


def serve(arguments, port, stack):
    command = [sys.executable, "-m", "kg", *arguments, "--port", port]
    server = stack.enter_context(subprocess.Popen(command))
    stack.callback(server.terminate)
    while server.poll() is None:
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/", timeout=60).raise_for_status()
        time.sleep(0.1)
    pytest.fail("kg serve ended")


def run_command(line, port, stack):
    """The docs' addresses become those of servers that the test has started."""
    line = line.replace(f"127.0.0.1:{PORT}", f"127.0.0.1:{port}")
    if OXIGRAPH in line:
        line = line.replace(OXIGRAPH, servers.oxigraph())
    program, *arguments = shlex.split(line, comments=True)
    if program != "kg":
        subprocess.run(line.replace("curl ", "curl -sSf "), shell=True, check=True)
    elif arguments[0] == "serve":
        serve(arguments, port, stack)
    else:
        run_kg(arguments)


@by_name([page for page in PAGES if any(not each.needs for each in examples(page))])
def test_the_examples_run(page, workplace, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(shutil.copytree(workplace, tmp_path / "clone"))
    monkeypatch.delenv("KG_STORE", raising=False)
    if OXIGRAPH in page.read_text("utf-8"):
        servers.empty("oxigraph", monkeypatch)
    port = str(servers.free_port())
    with ExitStack() as stack:
        for example in (each for each in examples(page) if not each.needs):
            if example.language == "python":
                exec(example.text, {})
            for line in example.commands:
                run_command(line, port, stack)
    if page.name in PRINTED:
        assert PRINTED[page.name] in capfd.readouterr().out
    if page.name in WRITTEN:
        assert Path(WRITTEN[page.name]).exists()


def test_the_other_examples_use_flags_that_exist():
    lines = [line for page in PAGES for x in examples(page) if x.needs for line in x.commands]
    calls = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("kg ")]
    assert calls
    app = get_command(build_app())
    for words in calls:
        command = app
        while words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        known = {flag for parameter in command.params for flag in parameter.opts}
        assert command is not app
        assert {word for word in words if word.startswith("-")} <= known, command.name


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@by_name([*PAGES, ROOT / "labels/README.md", ROOT / "samples/README.md"])
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_each_canned_query_is_listed_with_its_parameters():
    page = (ROOT / "docs/queries.md").read_text("utf-8")
    for query in canned_queries().values():
        names = [p.name if p.required else f"[{p.name}]" for p in query.parameters]
        assert " ".join([f"| `{query.name}` |", *names, "|"]) in page
