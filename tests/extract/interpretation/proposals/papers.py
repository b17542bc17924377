"""Small papers with made-up results, written in LaTeX and read by the real reader."""

import tempfile
from pathlib import Path

from kg.extract.interpretation.proposals import Vocabulary, propose
from kg.extract.readers import read_document
from kg.ontology.records import CatalogEntry

VOCABULARY = Vocabulary(
    CatalogEntry(task=task, dataset=dataset, metric=metric, papers=20)
    for task, dataset, metric in [
        ("Image Classification", "CIFAR-10", "Accuracy"),
        ("Image Classification", "ImageNet", "Top 1 Accuracy"),
        ("Object Detection", "COCO test-dev", "box mAP"),
        ("Question Answering", "SQuAD", "F1"),
        ("Question Answering", "SQuAD", "EM"),
        ("Question Answering", "HotpotQA", "F1"),
        ("Semantic Segmentation", "Cityscapes", "mIoU"),
        ("Speech Recognition", "LibriSpeech", "WER"),
        ("Video Retrieval", "MSR-VTT", "text-to-video R@1"),
    ]
)
TITLE = "WrenNet: Small Steps for Large Gains"
ABSTRACT = "We propose WrenNet, a network that learns in small steps."


def table(caption, text):
    """Cells are parted by `|`, `A*2` spans two columns, and a line of `-` is a rule."""
    lines, width = [], 0
    for line in text.strip().splitlines():
        cells = [_cell(*cell.strip().partition("*")) for cell in line.split("|")]
        width = max(width, sum(span for _, span in cells))
        lines.append(
            r"\midrule" if line.strip() == "-" else " & ".join(c for c, _ in cells) + r"\\"
        )
    caption = caption.replace("%", r"\%")
    return (
        rf"\begin{{table}}\caption{{{caption}}}\begin{{tabular}}{{{'c' * width}}}\toprule "
        + "\n".join(lines)
        + r"\bottomrule\end{tabular}\end{table}"
    )


def _cell(text, _, span):
    text = text.replace("%", r"\%").replace("#", r"\#")
    return (rf"\multicolumn{{{span}}}{{c}}{{{text}}}", int(span)) if span else (text, 1)


def paper(*parts, title=TITLE, abstract=ABSTRACT):
    source = (
        rf"\documentclass{{article}}\title{{{title}}}\author{{Ada Lark \and Bo Finch}}"
        rf"\begin{{document}}\maketitle\begin{{abstract}}{abstract}\end{{abstract}}"
        + "\n\\section{Experiments}\nWe ran all experiments three times.\n\n"
        + "\n\n".join(parts)
        + r"\end{document}"
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "paper.tex"
        path.write_text(source, encoding="utf-8")
        return read_document(path)


def claims(*parts, vocabulary=VOCABULARY, **front):
    """The claims by the text of their cells. Of equal cells, the last one counts."""
    document = paper(*parts, **front)
    found = propose(document, vocabulary).claims
    return {document.tables[claim.table].cells[claim.cell].text: claim for claim in found}
