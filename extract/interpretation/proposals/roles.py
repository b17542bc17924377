"""Whose model each entrant is. A paper's tables are decided together, since they share models."""

import re
from collections import Counter
from decimal import Decimal

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.contributions import is_generic
from kg.extract.interpretation.proposals.entrants import ModelLine
from kg.extract.interpretation.proposals.layout import Layout
from kg.extract.interpretation.proposals.lines import Holds
from kg.extract.interpretation.proposals.metric_names import metrics_in_prose
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import is_coined, is_specific, tidy
from kg.ontology.records import Role
from kg.ontology.registry import name_key

Lineup = tuple[Layout, list[ModelLine]]

_LEAST_NAME_LENGTH = 2
_MINOR_WORDS = re.compile(r"\b(?:the|and|for|with|via|from)\b")
_OFTEN = 8
_MANY_RIVALS = 3


def assign_roles(lineups: list[Lineup], paper: PaperContext) -> str | None:
    """Sets every entrant's role, and returns the name of the paper's main method."""
    everyone = [entrant for _, entrants in lineups for entrant in entrants]
    _learn_own_names(everyone, paper)
    paper.own.is_study |= _compares_only_others(everyone, paper)
    cited = {name_key(e.text) for e in everyone if e.is_cited and not e.says_ours}
    for entrant in everyone:
        _decide_by_label(entrant, cited, paper)
    doubtful = [lineup for lineup in lineups if _is_ablation(*lineup, paper)]
    comparisons = [lineup for lineup in lineups if all(lineup is not other for other in doubtful)]
    for lineup in comparisons:
        _decide_comparison(*lineup, paper)
    compared = [entrant for _, entrants in comparisons for entrant in entrants]
    own_scores = {value for e in compared if e.role == "own" for value in _specific_values(e)}
    rivals = {e.text for e in compared if e.role == "baseline" and e.text and not e.base}
    for layout, entrants in doubtful:
        for entrant in entrants:
            if not entrant.certainty and entrant.text in rivals:
                _set(entrant, "baseline", 0.8, "a baseline in another table")
        if _is_ablation(layout, entrants, paper):
            _decide_ablation(entrants, own_scores, paper)
        else:
            _decide_comparison(layout, entrants, paper)
    return paper.main_method({paper.own.model_in(e.text) for e in everyone if e.role == "own"})


def _compares_only_others(everyone: list[ModelLine], paper: PaperContext) -> bool:
    """A paper that names no model of its own, and whose tables are full of famous ones."""
    if paper.own.models or any(entrant.says_ours for entrant in everyone):
        return False
    names = {entrant.text for entrant in everyone if entrant.text}
    famous = sum(bool(lexicon.FAMOUS_MODEL.fullmatch(name)) for name in names)
    return famous >= _MANY_RIVALS and 2 * famous >= len(names)


def _set(entrant: ModelLine, role: Role, certainty: float, reason: str) -> None:
    entrant.role, entrant.certainty, entrant.reason = role, certainty, reason


def _learn_own_names(everyone: list[ModelLine], paper: PaperContext) -> None:
    """Tables confirm, refute and add to the names that the text announced."""
    own = paper.own
    foreign = [e for e in everyone if e.is_cited and not e.says_ours]
    cited = {name_key(e.text) for e in foreign}
    for key, name in list(own.models.items()):
        is_attributed = key in cited or (
            name not in paper.document.abstract and paper.citation_of(name)[0]
        )
        if is_attributed and not name_key(paper.title).startswith(key):
            del own.models[key]
    cited |= {name_key(e.stem) for e in foreign}
    for text in dict.fromkeys(e.text for e in everyone if e.says_ours):
        name = tidy(lexicon.OURS.sub("", text)).strip("-:() ")
        if name_key(name) not in cited and _is_new_name(name, paper):
            own.add_model(name)
    for stem in dict.fromkeys(e.stem for e in everyone if not e.is_cited):
        if name_key(paper.glossary.long_form(stem) or "") in own.models:
            own.add_model(stem)
    if any(own.model_in(e.text) for e in everyone):
        return
    is_marked = any(e.says_ours for e in everyone)
    candidates = {
        name for e in everyone if not e.is_cited and not e.base for name in _name_parts(e)
    }
    candidates = {n for n in candidates if name_key(n) not in cited and _is_new_name(n, paper)}
    if is_marked or own.is_study:
        candidates = {name for name in candidates if _is_claimed(name, paper)}
    if candidates:
        name = max(sorted(candidates), key=lambda name: _prominence(name, paper))
        own.add_model(name)
        if _prominence(name, paper) < 2 * _OFTEN * _OFTEN:
            own.guessed.add(name)


def _name_parts(entrant: ModelLine) -> set[str]:
    """`X-Net-L (ours)` may be called `X-Net-L` or `X-Net` in the text."""
    names = {entrant.stem, entrant.stem.rpartition("-")[0], entrant.text.partition(" (")[0]}
    return {
        name for name in names if is_coined(name) or (name[:1].isupper() and name == entrant.text)
    }


def _prominence(name: str, paper: PaperContext) -> int:
    """A place in the title outweighs one in the abstract, and that any count in the text."""
    word = re.compile(rf"{re.escape(name)}(?![a-z])")
    spelled_out = paper.glossary.long_form(name) or "\0"
    title = paper.title.casefold()
    in_title = f" {name.casefold()}" in f" {title}" or spelled_out.casefold() in title
    initials = "".join(word[0] for word in re.findall(r"[a-z]{3,}", _MINOR_WORDS.sub("", title)))
    in_title |= len(name) > _LEAST_NAME_LENGTH and name.isupper() and name.lower() in initials
    in_front = 2 * in_title + bool(word.search(paper.document.abstract))
    return _OFTEN * _OFTEN * in_front + (len(word.findall(paper.body)) if len(name) > 2 else 0)


def _is_claimed(name: str, paper: PaperContext) -> bool:
    claim = rf"(?:\b[Oo]ur|proposed?|introduce|train) (?:\S+ ){{0,3}}{re.escape(name)}"
    return bool(re.search(claim, paper.document.abstract))


def _is_new_name(name: str, paper: PaperContext) -> bool:
    """A name that the paper makes much of, and never attributes to someone else."""
    if (
        len(name) < _LEAST_NAME_LENGTH
        or name.islower()
        or re.search("[=,]", name)
        or lexicon.FAMOUS_MODEL.fullmatch(name)
        or is_generic(name)
        or metrics_in_prose(name)
        or lexicon.SIZE_WORD.fullmatch(name)
    ):
        return False
    if lexicon.PLAIN_BASELINE.search(name) or lexicon.NOT_A_COMPETITOR.search(name):
        return False
    is_prominent = _prominence(name, paper) >= (
        _OFTEN if is_coined(name) else _OFTEN * _OFTEN + _OFTEN
    )
    return is_prominent and not (paper.citation_of(name)[0] or paper.datasets.lookup(name))


def _decide_by_label(entrant: ModelLine, foreign: set[str], paper: PaperContext) -> None:
    """Leaves the certainty at zero where the label alone does not tell."""
    text = entrant.text
    own_name = paper.own.model_in(text)
    is_cut = bool(lexicon.REMOVAL.search(text))
    is_combined = bool(re.search(r"\+ ?\w| w/ | with ", text))
    if entrant.says_ours or (own_name and (is_combined or not entrant.is_cited)):
        reason = "marked as the authors'" if entrant.says_ours else f"the paper proposes {own_name}"
        if is_cut:
            _set(entrant, "ablation", 0.85, f"{reason}, with a part removed")
        elif not own_name and text[:4] == "Our " and paper.citation_of(text[4:])[0]:
            _set(entrant, "baseline", 0.6, "the authors' version of a cited model")
        elif "baseline" in text.lower() and not is_combined:
            _set(entrant, "ablation", 0.5, "the authors' own baseline")
        else:
            sureness = 0.98 if entrant.says_ours else _certainty_of_name(own_name or "", paper)
            _set(entrant, "own", sureness, reason)
    elif entrant.is_cited or (text and name_key(text) in foreign):
        _set(entrant, "baseline", 0.97, "cited")
    elif entrant.base and entrant.base.role in ("own", "ablation"):
        if is_cut:
            _set(entrant, "ablation", 0.9, "the paper's model with a part removed")
        else:
            _set(entrant, entrant.base.role, 0.75, "adds to the paper's model")
    elif lexicon.NOT_A_COMPETITOR.search(text) or lexicon.RERUN.search(text):
        _set(entrant, "baseline", 0.9, "a point of reference")
    elif lexicon.FULL_MODEL.search(text):
        _set(entrant, "own", 0.8, "the full model")
    elif not entrant.base and is_coined(text) and paper.citation_of(text)[0]:
        _set(entrant, "baseline", 0.93, "cited in the text")


def _certainty_of_name(name: str, paper: PaperContext) -> float:
    front = f"{paper.title} {paper.document.abstract}"
    if re.search(rf"(?<!\w){re.escape(name)}(?![a-rt-z])", front, re.IGNORECASE):
        return 0.9 if name in paper.own.guessed else 0.98
    return 0.75 if name in paper.own.guessed else 0.84


def _is_ablation(layout: Layout, entrants: list[ModelLine], paper: PaperContext) -> bool:
    if paper.own.is_study and not any(e.role != "baseline" for e in entrants):
        return False
    caption = layout.table.caption
    foreign = sum(e.role == "baseline" and e.certainty > 0 for e in entrants)
    if not layout.has_models:
        return not _reports_one_model(layout, entrants)
    if "ablat" in caption[:80].lower():
        return foreign < _MANY_RIVALS or caption[:5].lower() == "ablat"
    if lexicon.COMPARISON_CAPTION.search(caption) or 2 * foreign >= len(entrants):
        return False
    if lexicon.ABLATION_CAPTION.search(caption[:120]) or "ablat" in layout.table.section.lower():
        return True
    has_own = any(e.role == "own" for e in entrants)
    is_named = sum(is_coined(e.text) for e in entrants) * 2 >= len(entrants)
    return not (foreign or has_own or is_named)


def _reports_one_model(layout: Layout, entrants: list[ModelLine]) -> bool:
    """A table of results whose headers name only data and metrics is about the paper's model."""
    lead = layout.caption.lead
    if lexicon.ABLATION_CAPTION.search(lead) or not lexicon.RESULTS_CAPTION.search(lead):
        return False
    measured = (Holds.DATASETS, Holds.SUBSETS, Holds.METRICS)
    lines = [*layout.score_lines, *(entrant.line for entrant in entrants)]
    return (len(entrants) == 1 or all(e.line.path for e in entrants)) and all(
        level.holds in measured or label.split for line in lines for label, level in line.path
    )


def _decide_comparison(layout: Layout, entrants: list[ModelLine], paper: PaperContext) -> None:
    is_study = paper.own.is_study
    if not is_study and not layout.has_models:
        for entrant in entrants:
            _set(entrant, "own", 0.65, "the only model of the table")
    elif any(entrant.role == "own" for entrant in entrants):
        _add_own_neighbours(layout, entrants)
    elif entrants and not is_study:
        _guess_own(entrants, paper)
    has_own = any(entrant.role == "own" for entrant in entrants)
    for entrant in entrants:
        if entrant.role != "baseline":
            continue
        if (
            is_study
            and (not has_own or "bench" in paper.title.lower())
            and entrant.text
            and not lexicon.NOT_A_COMPETITOR.search(entrant.text)
        ):
            certainty = _certainty_of_evaluated(entrant, paper) * (0.9 if has_own else 1.0)
            _set(entrant, "evaluated", certainty, "the paper evaluates others' models")
        elif not entrant.certainty:
            is_variant = has_own and not entrant.base and lexicon.CONTINUATION.match(entrant.text)
            if is_variant and lexicon.REMOVAL.search(entrant.text):
                _set(entrant, "ablation", 0.7, "a part removed")
            else:
                _set(entrant, "baseline", 0.85 if has_own else 0.6, "not the paper's model")


def _certainty_of_evaluated(entrant: ModelLine, paper: PaperContext) -> float:
    """A name that is neither cited nor famous may be the authors' own after all."""
    is_foreign = entrant.certainty or lexicon.FAMOUS_MODEL.match(entrant.text)
    if paper.own.is_surely_study:
        return 0.95 if is_foreign else 0.85
    return 0.7 if is_foreign else 0.45


def _add_own_neighbours(layout: Layout, entrants: list[ModelLine]) -> None:
    """Where rivals are cited, uncited rows in a last ruled block of own models are the paper's."""
    cited = [entrant for entrant in entrants if entrant.is_cited and entrant.role == "baseline"]
    if layout.model_axis != "row" or len(cited) < _MANY_RIVALS:
        return
    rules = [row for row in layout.table.ruled_rows if cited[-1].row < row <= entrants[-1].row]
    block = [entrant for entrant in entrants if rules and entrant.row >= rules[-1]]
    if any(entrant.role == "own" for entrant in block):
        for entrant in block:
            is_plain = lexicon.PLAIN_BASELINE.search(entrant.text) or not entrant.text
            is_famous = lexicon.FAMOUS_MODEL.fullmatch(entrant.text)
            if not (
                entrant.certainty or is_plain or is_famous or lexicon.REMOVAL.search(entrant.text)
            ):
                _set(entrant, "own", 0.5, "uncited, among the paper's models")


def _guess_own(entrants: list[ModelLine], paper: PaperContext) -> None:
    """Authors shade their own models or put them last, and do not cite them."""
    shaded = [e for e in entrants if all(cell.shaded for cell in e.line.cells.values())]
    if shaded and 3 * len(shaded) <= len(entrants) and not any(e.certainty for e in shaded):
        for entrant in shaded:
            _set(entrant, "own", 0.8, "uncited and shaded")
        return
    if not entrants[-1].label.strip() and sum(not e.label.strip() for e in entrants) == 1:
        _set(entrants[-1], "own", 0.55, "last, with a name that is set as a logo or formula")
        return
    uncited: list[ModelLine] = []
    for entrant in reversed(entrants):
        if entrant.certainty and uncited:
            break
        if not entrant.certainty and entrant.text:
            uncited.append(entrant)
        elif entrant.is_cited:
            break
    cited = sum(entrant.certainty > 0 for entrant in entrants)
    follows_cited = 2 * cited >= len(entrants) - len(uncited) > 0 and cited > 1
    for entrant in uncited if follows_cited else uncited[:1]:
        is_bold = any(cell.bold for cell in entrant.line.cells.values())
        is_plain = lexicon.PLAIN_BASELINE.search(entrant.text) and "+" not in entrant.text
        if is_plain or entrant.text.lower() in ("yes", "no"):
            continue
        if (
            lexicon.FAMOUS_MODEL.fullmatch(entrant.text)
            and entrant.stem not in paper.document.abstract
        ):
            continue
        if follows_cited:
            _set(entrant, "own", 0.8 if is_bold else 0.66, "uncited, after the cited models")
        elif is_bold or not paper.own.models:
            _set(entrant, "own", 0.6 if is_bold else 0.4, "the last model of the table")


def _decide_ablation(
    entrants: list[ModelLine], own_scores: set[Decimal], paper: PaperContext
) -> None:
    """The full model is the one that is named so, or that repeats the paper's main scores."""
    names = Counter(entrant.text for entrant in entrants)
    for entrant in entrants:
        entrant.is_variant = True
        values = _specific_values(entrant)
        repeats = bool(values) and 2 * len(values & own_scores) > len(values)
        is_plain = name_key(entrant.text) in paper.own.models or lexicon.OURS.fullmatch(
            entrant.text
        )
        is_full = "full" in entrant.text.lower() or (
            entrant.says_ours and "(ours)" in entrant.text.lower()
        )
        if entrant.role == "baseline" and entrant.certainty:
            continue
        if repeats and (entrant.role != "ablation" or entrant.base):
            _set(entrant, "own", 0.9 if entrant.role == "own" else 0.6, "repeats the main scores")
        elif entrant.role == "own" and (is_plain or is_full):
            entrant.certainty = 0.85 if names[entrant.text] == 1 else 0.55
        elif lexicon.PLAIN_BASELINE.fullmatch(entrant.text.partition(" (")[0]):
            _set(entrant, "baseline", 0.6, "the starting point of an ablation")
        else:
            _set(entrant, "ablation", 0.8, "a variant in an ablation table")


def _specific_values(entrant: ModelLine) -> set[Decimal]:
    values = (cell.value for cell in entrant.line.cells.values() if cell.unit in (None, "%"))
    return {value for value in values if value and is_specific(value)}
