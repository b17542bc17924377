import json
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.api.graph import open_store
from kg.batch.inputs import find_inputs
from kg.batch.references import bibtex, csl, markdown, ris
from kg.ontology.records import Paper
from kg.ontology.support.errors import UsageError
from tests.kg.batch.stand_in import latex
from tests.made_up import QUICK

BIBTEX = r"""
@string{made = "Proceedings of Made"}
@InProceedings{one, Title = "{QA}: M{\"u}ller's 50\% \& more",
  author = "M{\"u}ller, Hans and van der Berg, Anna and {Made and Up} and others",
  month = jul, year = 2020, booktitle = made # "Up", doi = {10.18653/v1/2020.made-main.7}}
@article{one, title={A preprint}, year={2019}, journal={arXiv preprint arXiv:1901.00002}}
"""
RIS = """TY  - CONF
TI  - QA: Müller's 50%
      & more
AU  - Müller, Hans
AU  - van der Berg, Anna
AU  - Made and Up
DA  - 2020/07//
C3  - Proceedings of MadeUp
DO  - 10.18653/v1/2020.made-main.7
ER  -

TY  - GEN
T1  - A preprint
PY  - 2019
UR  - http://arxiv.org/abs/1901.00002
ER  -
"""
CSL = json.dumps(
    [
        {
            "title": "<i>QA</i>: Müller's 50% &amp; more",
            "author": [
                {"family": "Müller", "given": "Hans"},
                {"family": "Berg", "given": "Anna", "non-dropping-particle": "van der"},
                {"literal": "Made and Up"},
            ],
            "issued": {"date-parts": [["2020", 7]]},
            "container-title": "Proceedings of MadeUp",
            "DOI": "10.18653/v1/2020.made-main.7",
        },
        {"title": "A preprint", "issued": {"raw": "2019"}, "DOI": "10.48550/arXiv.1901.00002"},
    ]
)


def listed(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return find_inputs([name])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "text"), [("a.bib", BIBTEX), ("a.RIS", RIS), ("a.json", CSL)])
def test_each_format_gives_the_same_papers(name, text, encoding):
    first, second = listed(name, text.replace("\n", "\r\n"), encoding)
    assert first.url == "https://aclanthology.org/2020.made-main.7.pdf"
    assert first.description == Paper(
        title="QA: Müller's 50% & more",
        authors=("Hans Müller", "Anna van der Berg", "Made and Up"),
        date="2020-07",
        venue="Proceedings of MadeUp",
        doi="10.18653/v1/2020.made-main.7",
        url="https://aclanthology.org/2020.made-main.7",
    )
    assert second.source == "arXiv:1901.00002"
    assert second.description == Paper(title="A preprint", date="2019", arxiv_id="1901.00002")


@pytest.mark.parametrize(
    "field",
    [
        "Snapshot:files/1/a.html:text/html;Full Text PDF:files/1/a\\_b.pdf:application/pdf",
        ":files/1/a_b.pdf:PDF",
        ":files\\\\1\\\\a_b.pdf:PDF",
        "files/1/a_b.pdf",
    ],
)
def test_an_attached_pdf_goes_before_a_link(field):
    pdf = Path("files/1/a_b.pdf")
    pdf.parent.mkdir(parents=True)
    pdf.touch()
    (item,) = listed("a.bib", f"@misc{{a, eprint = {{1901.00002}}, file = {{{field}}}}}")
    assert (item.path, item.description.arxiv_id) == (pdf, "1901.00002")


def test_markdown_gives_its_papers_and_nothing_else():
    Path("my paper.pdf").touch()
    text = (
        "# Awesome [![badge](https://example.org/b.pdf)](https://example.org)\n"
        "- [One](https://arxiv.org/abs/1901.00001) [pdf](https://arxiv.org/pdf/1901.00001.pdf) "
        "[code](https://github.com/a/b) [slides](https://example.org/s.pdf)\n"
        "- Two (arXiv:1901.00002), [journal](https://doi.org/10.1234/2)\n"
        "- [Three][3], and see https://openreview.net/forum?id=Four.\n\n"
        '| Paper |\n|---|\n| <a href="https://example.org/5.pdf">Five</a> |\n'
        "| [Six](my%20paper.pdf) |\n| [Seven](https://doi.org/10.1234/7) |\n\n"
        "[3]: https://aclanthology.org/P19-1003/\n"
    )
    *papers, lost = listed("README.md", text)
    assert [item.source for item in papers] == [
        "arXiv:1901.00001",
        "arXiv:1901.00002",
        "https://aclanthology.org/P19-1003.pdf",
        "https://openreview.net/pdf?id=Four",
        "https://example.org/5.pdf",
        "my paper.pdf",
    ]
    assert lost.source == "https://doi.org/10.1234/7"
    assert lost.error.endswith("(README.md, line 10)")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.bib", "@misc{x, title = {Open\n" + BIBTEX, "damaged"),
        ("a.bib", "@misc{x, title = {Lost}}" + BIBTEX, "no PDF"),
        ("a.ris", RIS + "TY  - GEN\nTI  - Cut", "cut short"),
        ("a.json", CSL[:-1] + ', {"title": "Odd", "author": [1]}]', "form of CSL"),
    ],
)
def test_a_faulty_entry_fails_alone(name, text, cause):
    found = listed(name, text)
    assert len(found) == 3
    assert [cause in item.error for item in found if item.error] == [True]


@pytest.mark.parametrize(
    ("text", "cause"), [('[{"task": "QA"}]', "kg import"), ("[{", "line 1"), ("[]", "no papers")]
)
def test_other_json_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        listed("a.json", text)


def test_a_missing_extra_gets_a_hint(monkeypatch, run):
    monkeypatch.setitem(sys.modules, "bibtexparser.entrypoint", None)
    monkeypatch.delitem(sys.modules, bibtex.__name__)
    Path("a.bib").write_text(BIBTEX)
    hint = "error: BibTeX needs: pip install 'leaderboard-kg[sources]'\n"
    assert run("build", "a.bib") == (2, "", hint)


@QUICK
@given(st.data())
def test_damage_never_raises_anything_else(data):
    for reader, text in ((bibtex, BIBTEX), (ris, RIS), (csl, CSL), (markdown, RIS)):
        start = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text('{}[]"\\#,@\n a1', max_size=6))
        with suppress(*[ValueError] * (reader is csl)):
            found = list(reader.references(text[:start] + noise + text[start + 3 :]))
            assert len(found) <= 4


def test_a_list_describes_a_paper_that_is_already_stored(batch):
    Path("a.pdf").write_text(latex("A misread title"))
    Path("a.ris").write_text(RIS.split("ER  -")[0] + "L1  - a.pdf\nER  -\n", "utf-8")
    with open_store(":memory:") as graph:
        told = [str(batch.build(name, graph)) for name in ("a.pdf", "a.ris", "a.ris", "a.pdf")]
        assert ["unchanged" in summary for summary in told] == [False, False, True, True]
        (record,) = graph.records()
    assert (record.paper.title[:3], record.paper.venue) == ("QA:", "Proceedings of MadeUp")
