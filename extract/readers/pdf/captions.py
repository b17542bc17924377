"""Captions, told apart from sentences that merely start with `Table 3`."""

import re
from dataclasses import dataclass

from kg.extract.readers.pdf.geometry import Rect, enclose
from kg.extract.readers.pdf.layout import Layout, is_evenly_spaced
from kg.extract.readers.pdf.markup import marked_text
from kg.extract.readers.pdf.text import TextLine
from kg.extract.readers.pdf.words import Line, line_of

_NUMBER = r"(?:[A-Z][.\-]?)?\d{1,3}(?:[.\-–]\d{1,3}(?!\d))*[a-z]?|[IVXL]{1,7}|[A-Z]"
LABEL = re.compile(
    r"(?:(?:Supplementary|Supplemental|Suppl?\.|Extended Data|Appendix) ?)?"
    r"(?:(?P<table>T ?able|T ?ABLE|Tab\.|TAB\.|Tabelle|Tableau|Tabla|Tabela|表)"
    r"|Figure|FIGURE|Fig\.?|FIG\.?|(?P<listing>Algorithm|Listing)|图|圖)"
    rf" ?(?P<number>{_NUMBER})(?![A-Za-z\d]|-[a-z])(?P<mark> ?[:.|：—–]| -(?= ))? ?"
)
SUBCAPTION = re.compile(r"\(([a-z])\)(?: |$)|([a-z])\) ")
CONTINUED = re.compile(r"(?i)\(?\bcont(?:inued|\.|[’']?d)")
_SENTENCE_GOES_ON = re.compile(r"[a-z,;)\]]|\([a-z]+\)(?:$|[.,]| [a-z])|& ")
_LINE_PITCH, _WIDE_PITCH = 1.55, 2.1
"""The most, in ems, that a caption's second line lies under its first; wide if one must follow."""


@dataclass(slots=True, eq=False)
class Caption(Rect):
    label: str
    """`Table 3` or `Figure 2`."""
    text: str
    lines: list[Line]
    certain: bool
    """False if this may be a sentence, so that it needs no warning when no table is near."""

    @property
    def is_of_table(self) -> bool:
        return self.label.startswith("Table")

    @classmethod
    def at(cls, across: Rect, height: float, beside: Line) -> "Caption":
        """A place from which to look for a table that has no caption."""
        return cls(across.left, height, across.right, height, "", "", [beside], False)


def may_hold_caption(line: TextLine) -> bool:
    """Whether a line of a page's plain text makes the page worth reading closely."""
    found = LABEL.match(line.text)
    if found and found["table"] and not _is_sentence(line.text, found):
        return True
    # PDFium may run the lines of a turned table together, and onto the line before them.
    is_run_together = not line.upright or line.height > 3 * line.size
    return ("ab" in line.text or "AB" in line.text) and any(
        label["table"] and (is_run_together or label["mark"] == ":")
        for label in LABEL.finditer(line.text, 1)
    )


def _is_sentence(text: str, label: re.Match[str] | None) -> bool:
    if not label:
        return True
    rest = text[label.end() :]
    return not label["mark"] and bool(_SENTENCE_GOES_ON.match(rest)) and not CONTINUED.match(rest)


def find_captions(layout: Layout) -> list[Caption]:
    """Those of tables and of figures."""
    layout.lines[:] = [part for line in layout.lines for part in _cut_at_labels(line)]
    captions = []
    for index, line in enumerate(layout.lines):
        found = None if line.angle else LABEL.match(line.text)
        if not found or _is_sentence(line.text, found):
            continue
        if not found["table"] and not found["mark"] and len(line.phrases(1.2)) > 2:
            continue  # A table's row, such as `Algorithm 1   0.52   0.61`.
        if index and _continues_paragraph(layout.lines[index - 1], line, found, layout):
            continue
        lines = _caption_lines(layout, index, found)
        text = marked_text(lines)[0]
        whole = LABEL.match(text) or found
        box = enclose(lines)
        captions.append(
            Caption(
                box.left, box.top, box.right, box.bottom,
                f"{_kind(found)} {found['number']}",
                text[whole.end() :].strip(),
                lines,
                _is_certain(line, found, len(lines)),
            )
        )  # fmt: skip
    return captions


def _kind(label: re.Match[str]) -> str:
    return "Table" if label["table"] else "Listing" if label["listing"] else "Figure"


def _is_certain(line: Line, label: re.Match[str], line_count: int) -> bool:
    if label.end() == len(line.text) and line_count == 1:
        return line.text.isupper()
    return (
        (label["mark"] or "").strip() in (":", "|", "：")
        or line.words[0].glyphs[0].bold
        or line.text.startswith("TABLE")
        or (bool(label["mark"]) and ". . ." not in line.text)
    )


def _cut_at_labels(line: Line) -> list[Line]:
    """Captions that stand side by side may be drawn as one line."""
    if line.angle or not LABEL.search(line.text, 1):
        return [line]
    parts: list[Line] = []
    for phrase in line.phrases(0.9):
        found = LABEL.match(phrase.text)
        if parts and not (found and (found["mark"] or LABEL.match(line.text))):
            parts[-1] = line_of(parts[-1].words + phrase.words)
        else:
            parts.append(phrase)
    return parts if len(parts) > 1 else [line]


def _continues_paragraph(before: Line, line: Line, label: re.Match[str], layout: Layout) -> bool:
    if (label["mark"] or "").strip() in (":", "|") and before.text.endswith("."):
        return False
    if line.words[0].glyphs[0].bold and not before.words[-1].glyphs[-1].bold:
        return False
    pitch = line.baseline - before.baseline
    return (
        before in layout.prose
        and 0 < pitch < (1.45 if before.text.endswith(".") else 1.75) * line.size
        and abs(before.size - line.size) < 0.05 * line.size
        and -1 < before.left - line.left < 2.5 * line.size
        and before.right > line.right - 3
        and not _ruled_between(before, line, layout)
    )


def _caption_lines(layout: Layout, index: int, label: re.Match[str]) -> list[Line]:
    lines = [layout.lines[index]]
    label_alone = label.end() == len(lines[0].text)
    pitch = 0.0
    for line in layout.lines[index + 1 :]:
        last, box = lines[-1], enclose(lines)
        drop = line.baseline - last.baseline
        if line.angle or line.shared_width(box) < -2 * last.size:
            break
        is_next = abs(line.left - last.right) < 2 * last.size and line.left > last.left
        if abs(drop) < (0.95 if is_next else 0.7) * last.size and line.left > last.right - 20:
            if LABEL.match(line.text):
                break
            lines[-1] = line_of(last.words + line.words)  # A formula broke the line.
            continue
        after_label = label_alone and len(lines) == 1
        size = max(last.size, lines[0].size)
        mid_sentence = not last.text.endswith(".") and (
            line in layout.prose or (line.text[0].islower() and abs(line.left - box.left) < 1)
        )
        first_pitch = _WIDE_PITCH if after_label or mid_sentence else _LINE_PITCH
        limit = pitch + 0.3 * size if pitch else first_pitch * size
        if not 0 < drop < limit or _ruled_between(last, line, layout):
            break
        if not _reads_on(lines, line, after_label, layout):
            break
        pitch = 0.0 if after_label else max(pitch, drop)
        lines.append(line)
    return lines


def _reads_on(lines: list[Line], line: Line, after_label: bool, layout: Layout) -> bool:
    last, box = lines[-1], enclose(lines)
    found = LABEL.match(line.text)
    if found and found["mark"] and last.text.endswith("."):
        return False
    if last.text.endswith(".") and _is_title_of_part(line, layout):
        return False
    fills_measure = abs(line.right - box.right) < 1.5 and abs(line.left - box.left) < 1.5
    if not is_evenly_spaced(line) and not fills_measure:
        return False
    if after_label:
        return True
    if not 0.75 < line.size / last.size < 1.3:
        return False
    centred = abs(line.centre - last.centre) < 2
    if last.text.endswith("."):
        # The caption may have ended. It goes on only if the next word had no room.
        room = max(box.right, line.right) - last.right
        if room > line.words[0].width + (3 if centred else 1) * line.size:
            return centred and line.text.isupper()
    return centred or -1.5 < line.left - box.left < 6 * line.size or line in layout.prose


def _is_title_of_part(line: Line, layout: Layout) -> bool:
    """Such as `(a) Accuracy`, centred on the rule under it."""
    return bool(SUBCAPTION.match(line.text)) and any(
        0 < rule.middle - line.baseline < 1.3 * line.size
        and abs(rule.centre - line.phrases(0.9)[0].centre) < 2
        and rule.width > line.phrases(0.9)[0].width + 2
        for rule in layout.horizontals
    )


def _ruled_between(above: Line, below: Line, layout: Layout) -> bool:
    return any(
        above.baseline < rule.middle < below.baseline - 0.3 * below.size
        and rule.shared_width(below) > 0.7 * min(above.width, below.width)
        and rule.width > 5 * below.size
        for rule in layout.horizontals
    )
