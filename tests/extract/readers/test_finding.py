import pytest

from kg.extract.readers import find_papers, read_document
from kg.ontology.support.errors import UnreadablePaperError
from tests.extract.readers.latex.test_sources import ONE_FILE, PROJECT, write_folder
from tests.extract.readers.sketches import latex_source
from tests.extract.readers.tei.made_up import tei


def found_in(folder, files):
    return [p.relative_to(folder).as_posix() for p in find_papers([write_folder(folder, files)])]


def test_a_folder_gives_its_papers_in_order(tmp_path):
    papers = {"2101.00001v2": "", "A.PDF": "", "b.tex": ONE_FILE, "sub/c.xml": tei()}
    others = {"notes.txt": "", "pom.xml": "<project/>", ".hidden/d.pdf": "", "__MACOSX/e.pdf": ""}
    assert found_in(tmp_path, papers | others) == list(papers)


def test_a_latex_project_is_one_paper(tmp_path):
    main = latex_source(r"\input{parts/results}\includegraphics{figures/plot}")
    others = ["main.pdf", "figures/plot.pdf", "figures/unused.pdf", "parts/draft.tex"]
    project = PROJECT | {"main.tex": main} | dict.fromkeys(others, "")
    files = {f"ant/{name}": text for name, text in project.items()} | {"bee.pdf": ""}
    assert found_in(tmp_path, files) == ["ant/main.tex", "bee.pdf"]


def test_a_paper_named_twice_or_through_a_loop_is_found_once(tmp_path):
    write_folder(tmp_path, {"a.pdf": ""})
    (tmp_path / "loop").symlink_to(tmp_path)
    assert find_papers([tmp_path, tmp_path / "a.pdf"]) == [tmp_path / "a.pdf"]


@pytest.mark.parametrize("text", [ONE_FILE, tei()], ids=["latex", "tei"])
def test_content_decides_the_format_and_the_digest(tmp_path, text):
    write_folder(tmp_path, {"download": text, "misnamed.pdf": text})
    assert read_document(tmp_path / "download") == read_document(tmp_path / "misnamed.pdf")
    assert len(read_document(tmp_path / "download").paper.sha256) == 64


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("absent.pdf", None, "no such file"),
        ("empty.pdf", "", "is empty"),
        ("notes.docx", "Notes.", "not a PDF, LaTeX source"),
        ("notes.tex", "Notes.", "holds no LaTeX"),
    ],
)
def test_what_is_no_paper_is_named(tmp_path, name, text, cause):
    write_folder(tmp_path, {} if text is None else {name: text})
    with pytest.raises(UnreadablePaperError, match=cause):
        read_document(tmp_path / name)
