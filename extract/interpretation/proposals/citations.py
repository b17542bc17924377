"""Citations in headers and text, reduced to first author and year."""

import re
from collections.abc import Mapping

from kg.extract.interpretation.proposals.text import tidy

_LETTERS = r"[^\W\d_]{1,40}"
_PARTICLES = r"(?:(?:van|von|de|der|den|del|di|le) ){0,2}"
_SURNAME = rf"{_PARTICLES}[A-ZÀ-ÞŁŠČŽ]{_LETTERS}(?:['’-]{_LETTERS})?"
_YEAR = r"(?P<year>(?:19|20)\d\d)[a-z]?"
_COAUTHORS = rf"(?:,? et\.? ?al\b\.?|(?:, {_SURNAME},?)? (?:and|&) {_SURNAME})"
_IN_BRACKETS = re.compile(rf"[(\[] ?(?P<author>{_SURNAME}){_COAUTHORS}?,? {_YEAR}[^()\[\]]*[)\]]")
_NARRATIVE = re.compile(rf"(?P<author>{_SURNAME}){_COAUTHORS},? ?[(\[]?{_YEAR}[)\]]?")
_ONE_AUTHOR = re.compile(rf"^(?P<author>[A-Z][a-z]+) \({_YEAR}\)")
_KEYS = re.compile(r"\[\s*([^\[\]\s,;]+)(?:\s*[,;]\s*[^\[\]\s,;]+)*\s*\]")
_NOT_A_KEY = re.compile(r"%|m?s|[cm]?m|db|[kmgb]|[gm]b|fps|cls|mask|ours?|sec|min|deg|°|0.*", re.I)
_NUMBERED = re.compile(r"\d{1,3}(?:[-–]\d{1,3})?")
_KEY_PARTS = re.compile(r"([A-Za-z][a-z]+)[-_:]?(?:[a-z_-]*?)((?:19|20)\d\d)")
_ENTRY_YEAR = re.compile(r"(?<![\d.:/–-])(19[5-9]\d|20[0-4]\d)(?![\d–-]|\.\d)")
_FIRST_AUTHOR_END = re.compile(r",|;| and | & | et al|(?<=[^\W\d_]{2})\. |\(|:")
_MAY_CITE = re.compile(r"\[|(?:19|20)\d\d|et al")
_CITATION_AHEAD = re.compile(r"\)?\s?(?:\[[^\[\]]{1,120}\]|\([^()]{4,120}\))")


def take_citation(text: str, references: Mapping[str, str]) -> tuple[str, bool, str | None]:
    """The text without citations, whether it had one, and the first as `Devlin 2019`.

    An author's name that serves as the model's name stays in the text.
    """
    if not _MAY_CITE.search(text):
        return text, False, None
    if match := _IN_BRACKETS.search(text):
        return tidy(_IN_BRACKETS.sub(" ", text)), True, _author_year(match)
    if match := _NARRATIVE.search(text) or _ONE_AUTHOR.search(text):
        return tidy(text[: match.start()] + " " + text[match.end() :]), True, _author_year(match)
    keys = [match for match in _KEYS.finditer(text) if _is_key(match[1], references)]
    for match in reversed(keys):
        text = text[: match.start()] + " " + text[match.end() :]
    if keys:
        return tidy(text), True, _cited_work(keys[0][1], references)
    return text, "et al" in text, None


def without_citations(text: str) -> str:
    if not _MAY_CITE.search(text):
        return text
    return _KEYS.sub("", _IN_BRACKETS.sub(_unless_edition, text))


def _unless_edition(match: re.Match[str]) -> str:
    """`(CoNLL 2012)` only looks like a citation."""
    is_acronym = match["author"][-2:].isupper() and match.start("year") == match.end("author") + 1
    return match[0] if is_acronym else ""


def citation_at(text: str, position: int, references: Mapping[str, str]) -> tuple[bool, str | None]:
    """Whether a citation starts at a position of the running text, and which."""
    match = _CITATION_AHEAD.match(text, position)
    return take_citation(match[0], references)[1:] if match else (False, None)


def _is_key(key: str, references: Mapping[str, str]) -> bool:
    return key in references or not _NOT_A_KEY.fullmatch(key)


def _author_year(match: re.Match[str]) -> str:
    return f"{match['author'].split()[-1]} {match['year']}"


def _cited_work(key: str, references: Mapping[str, str]) -> str | None:
    if _NUMBERED.fullmatch(key):
        key = re.split(r"[-–]", key)[0]
    if (entry := references.get(key)) and (work := _entry_author_year(entry)):
        return work
    match = _KEY_PARTS.match(key)
    return f"{match[1].capitalize()} {match[2]}" if match else None


def _entry_author_year(entry: str) -> str | None:
    """Reads `J. Devlin, ...`, `Devlin, J., ...`, `Devlin J, ...` and `Jacob Devlin and ...`."""
    first_author = _FIRST_AUTHOR_END.split(entry.strip(), maxsplit=1)[0]
    words = [word.strip(".") for word in first_author.split()]
    names = [word for word in words if len(word) > 1 and not word.isupper() and word[0].isalpha()]
    years = _ENTRY_YEAR.findall(entry)
    if not names or not years:
        return None
    # A year that follows the authors comes first; otherwise it ends the entry.
    leading = re.search(r"[.(,] ?\(?((?:19|20)\d\d)[a-z]?[.)] +[A-Z“\"]", entry)
    return f"{names[-1]} {leading[1] if leading else years[-1]}"
