import io
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.batch.content import content_digest
from kg.batch.inputs import find_inputs
from kg.extract.readers import read_document
from kg.ontology.support.errors import UsageError
from tests.kg.batch.stand_in import SAMPLES, latex, paper
from tests.made_up import QUICK

ANTHOLOGY = "https://aclanthology.org/"


def sources(*names):
    return [item.source for item in find_inputs(names)]


def test_folders_are_searched_whatever_the_names():
    for name in ("in/b/Über uns.PDF", "in/a.pdf", "in/notes.txt", "in/.hidden.pdf"):
        paper(Path(name))
    assert sources("in", "in/a.pdf") == ["in/a.pdf", "in/b/Über uns.PDF"]


def test_a_name_that_is_no_utf8_can_be_shown():
    paper(Path("in") / os.fsdecode(b"caf\xe9.pdf"), "Any")
    assert sources("in") == ["in/caf\\xe9.pdf"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("arXiv:1603.01354", "arXiv:1603.01354"),
        ("ARXIV: 1603.01354v5", "arXiv:1603.01354v5"),
        ("1603.01354", "arXiv:1603.01354"),
        ("cs/0112017", "arXiv:cs/0112017"),
        ("https://arxiv.org/abs/1603.01354v2", "arXiv:1603.01354v2"),
        ("arxiv.org/pdf/1603.01354.pdf", "arXiv:1603.01354"),
        ("10.48550/arXiv.1603.01354", "arXiv:1603.01354"),
        ("arXiv:2401.00001v5 [cs.LG]", "arXiv:2401.00001v5"),
        ("arXiv:2401.00001v5  [cs.LG]  3 Jan 2024", "arXiv:2401.00001v5"),
        ("https://arxiv.org/html/2401.00001v2#S4.T1", "arXiv:2401.00001v2"),
        ("https://ar5iv.labs.arxiv.org/html/1603.01354", "arXiv:1603.01354"),
        ("https://www.alphaxiv.org/overview/2401.00001", "arXiv:2401.00001"),
        ("https://huggingface.co/papers/2401.00001", "arXiv:2401.00001"),
        ("https://aclanthology.org/2020.acl-main.1/", f"{ANTHOLOGY}2020.acl-main.1.pdf"),
        ("https://doi.org/10.18653/V1/2020.ACL-MAIN.1", f"{ANTHOLOGY}2020.acl-main.1.pdf"),
        ("http://www.aclweb.org/anthology/P/P16/P16-1101", f"{ANTHOLOGY}P16-1101.pdf"),
        ("10.18653/v1/p16-1101", f"{ANTHOLOGY}P16-1101.pdf"),
        ("openreview.net/forum?id=aB_c-1&noteId=x", "https://openreview.net/pdf?id=aB_c-1"),
        (
            "https://openaccess.thecvf.com/content/CVPR2022/html/A_B_paper.html",
            "https://openaccess.thecvf.com/content/CVPR2022/papers/A_B_paper.pdf",
        ),
        (
            "https://papers.nips.cc/paper/2023/hash/ab12-Abstract-Conference.html",
            "https://proceedings.neurips.cc/paper_files/paper/2023/file/ab12-Paper-Conference.pdf",
        ),
        ("https://me:secret@example.org/a.pdf", "https://example.org/a.pdf"),
        (
            "https://example.org/arxiv.org/abs/1603.01354",
            "https://example.org/arxiv.org/abs/1603.01354",
        ),
    ],
)
def test_ids_and_urls(name, source):
    assert sources(name) == [source]


@pytest.mark.parametrize("name", ["1603.01354.pdf", "papers/1603.01354", "arXiv:16", "", "x" * 999])
def test_a_mistyped_file_is_not_fetched(name):
    with pytest.raises(UsageError, match="no such file"):
        find_inputs([name])


def test_a_file_goes_before_an_id():
    assert find_inputs([paper(Path("1603.01354"))])[0].path == Path("1603.01354")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "layout",
    [
        "{0}\n{1}\n{2}",
        '# To read\r\n\r\n  "{0}" \r\n{1}  # good\r\n{2}\r\n\r\n',
        "My papers\n- {0}\n- {1}\n- {2}\n",
        'title,file\nOne,"{0}"\nTwo,{1}\nThree,{2}\n,\n',
        '```\n"{0}","An abstract\nof ""two"" lines"\n{1},\n{2},\n```',
        "file;title\n{0};One\n{1};Two\n{2};Three\n",
        "{0}\tOne\n{1}\tTwo\n{2}\tThree\n",
    ],
)
def test_lists_as_people_save_them(layout, encoding):
    paper(Path("in/sub/é, 1.pdf"))
    names = ("sub\\é, 1.pdf", "arXiv:1603.01354", "https://example.org/a.pdf")
    name = "in/list.csv" if "abstract" in layout else "in/list.TXT"
    Path(name).write_bytes(layout.format(*names).encode(encoding))
    assert sources(name) == ["in/sub/é, 1.pdf", *names[1:]]


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("https://example.org/get?ids=1,2;b", "https://example.org/get?ids=1,2;b"),
        ("https://example.org/get?id=7 A paper", "https://example.org/get?id=7"),
    ],
)
def test_where_a_url_in_a_list_ends(line, url):
    Path("list.txt").write_text(line)
    assert sources("list.txt") == [url]


def test_in_a_csv_file_a_comma_ends_a_url():
    Path("list.csv").write_text("url,year\nhttps://example.org/get?id=7,2020\n")
    assert sources("list.csv") == ["https://example.org/get?id=7"]


def test_a_topic_is_not_taken_for_its_folder():
    paper(Path("vision/a.tex")), paper(Path("vision/b.tex"))
    Path("list.csv").write_text("topic,file\nvision,vision/b.tex\n")
    assert sources("list.csv") == ["vision/b.tex"]


def test_a_bad_line_fails_alone():
    Path("list.txt").write_text(f"gone.pdf\n{paper(Path('a.tex'))}\nnonsense\n")
    errors = [item.error and item.error[-18:] for item in find_inputs(["list.txt"])]
    assert errors == ["(list.txt, line 1)", None, "(list.txt, line 3)"]


def test_prose_is_no_list():
    Path("paper.txt").write_text("We propose a model.\nIt is good.\n")
    with pytest.raises(UsageError, match=r"paper\.txt: no line"):
        find_inputs(["paper.txt"])


def test_a_list_on_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"1603.01354\r\n")))
    assert sources("-") == ["arXiv:1603.01354"]


@QUICK
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0/\\~."), max_size=40))
def test_no_line_hides_the_next(line):
    Path("list.txt").write_text(f"1603.01354\n{line}\n1603.01360\n", "utf-8")
    found = sources("list.txt")
    assert (found[0], found[-1]) == ("arXiv:1603.01354", "arXiv:1603.01360")


def test_the_digest_is_the_readers():
    Path("main.tex").write_text(latex("A project").replace("These", "\\input{part} These"))
    Path("part.tex").write_text("One.")
    before = content_digest(Path("main.tex"))
    Path("part.tex").write_text("Two.")
    assert content_digest(Path("main.tex")) != before
    for path in (Path("main.tex"), SAMPLES / "reporting-checklist.pdf"):
        assert content_digest(path) == read_document(path).paper.sha256
