from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.document import Cell, Document, Section, Table
from kg.extract.interpretation.proposals import code_urls, propose, stated_scores
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.ontology.records import Paper
from tests.extract.interpretation.proposals.papers import VOCABULARY

WORDS = (
    "Ours|(ours)|+|w/o|Method|Dataset|Avg.|F1|Top-1|@|5|R@|(|)|[|]|[3]|et al.|2021|SQuAD|MMLU|on|"
    "We propose|WrenNet|GPT-4|test|-|↑|Δ|✓|%|:|,|.|EN|5-shot|Ablation|achieves|80.5|dataset|\\|{"
)
texts = st.lists(st.sampled_from(WORDS.split("|")) | st.text(max_size=3), max_size=5).map(" ".join)
paths = st.lists(st.lists(texts, max_size=3).map(tuple), min_size=1, max_size=4)


@st.composite
def tables(draw):
    rows, columns, head = draw(paths), draw(paths), draw(texts)
    cells = tuple(
        Cell(
            text=f"{7 * r + c}0.5",
            value=Decimal(f"{7 * r + c}0.5"),
            row_index=r,
            column_index=c,
            row=row,
            column=column,
            row_heads=(head,) * len(row),
            bold=r == c,
        )
        for r, row in enumerate(rows)
        for c, column in enumerate(columns)
    )
    return Table(label="Table 1", caption=draw(texts), cells=cells, mentions=(draw(texts),))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(texts, texts, st.lists(tables(), max_size=2))
def test_any_paper_gives_one_claim_for_each_number(title, text, some):
    document = Document(
        paper=Paper(title=title, authors=(title,)),
        abstract=text,
        sections=(Section(heading="Results", text=text),),
        tables=tuple(some),
        links=((text, title),),
    )
    found = propose(document, VOCABULARY).claims
    assert [(claim.table, claim.cell) for claim in found] == [
        (t, c) for t, table in enumerate(some) for c in range(len(table.cells))
    ]
    for claim in found:
        assert 0 <= claim.confidence <= claim.role_confidence <= 1
        assert claim.confidence == 0 or (claim.dataset and claim.metric)
    assert all(
        0 <= score.confidence <= 1 for score in stated_scores(PaperContext(document, VOCABULARY))
    )
    assert all(url.startswith("http") for url in code_urls(document))
