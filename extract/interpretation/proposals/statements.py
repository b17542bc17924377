"""The paper's own scores as its abstract and running text state them."""

import re
from collections.abc import Iterator
from decimal import Decimal

from kg.extract.document import Section
from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.citations import without_citations
from kg.extract.interpretation.proposals.claims import StatedScore
from kg.extract.interpretation.proposals.dataset_names import DatasetMention
from kg.extract.interpretation.proposals.metric_names import metrics_in_prose
from kg.extract.interpretation.proposals.paper import PaperContext
from kg.extract.interpretation.proposals.text import sentences
from kg.ontology.records import Split
from kg.ontology.registry.splits import splits_in

_NUMBER = re.compile(
    r"(?<![\w.@=/+±×−-])(\d{1,4}\.\d+|\d{1,3}(?= ?%))(?: ?(%|dB|mm))?(?![\w×/-]|\.\d)"
)
_HAS_SCORE = re.compile(r"\d\.\d|\d ?%")
_ACHIEVES = re.compile(
    r"\b(?:achiev|obtain|reach|attain|yield|scor(?:es|ing|ed)|sets?\b|setting a|establish|deliver|"
    r"gets?\b|"
    r"state.of.the.art|improv|push|boost|reduc)",
    re.IGNORECASE,
)
_WE = re.compile(r"\b(?:we|our|proposed)\b", re.IGNORECASE)
_CHANGE_BEFORE = re.compile(
    r"(?:\b(?:by|from|than|over|vs\.?|versus|against|within|up to|(?:compared|comparable) (?:to|"
    r"with))|"
    r"(?:improvements?|gains?|increases?|reductions?|drops?|margins?|boosts?|decreases?|"
    r"gap)(?: \w+){0,3} of|"
    r"[+±↑↓<>≪≤∼~]|average of|Table|Fig\.|Figure|Section|Sec\.)"
    r" ?(?:(?:about|around|nearly|almost|over|only|an?|absolute|relative|average|of|at least|"
    r"more than|up to) )*$",
    re.IGNORECASE,
)
_CHANGE_AFTER = re.compile(
    r" ?\((?:absolute|relative)|"
    r"(?:(?!on |and |with |while |which )[\w@.%/-]+ |\s){0,4}?(?:improvements?|gains?|increases?|"
    r"reductions?|lift|drops?|higher|lower|"
    r"better|worse|more|less|fewer|absolute|relative(?:ly)?|points?|boosts?|margin|faster|above|"
    r"below|decrease)\b|"
    r" of (?:the|its|all)\b| (?:of )?(?:labell?ed|labels|training|data|noise|parameters)",
    re.IGNORECASE,
)
_OTHERS = re.compile(
    r"\b(?:previous|prior|baselines?|existing|outperform\w*|surpass\w*|compared|whereas|while|"
    r"humans?|below|above|behind|exceed\w*|beat\w*|than)\b",
    re.IGNORECASE,
)
_LIST_JOINT = re.compile(r"\s*(?:,|,? and|/)\s*")
_IN_LIST = re.compile(r"(?:(?!achiev|reach|obtain| to )[^;])*(?:,|,? and)(?: an?)? ")
_AUTHORS = re.compile(r"(?:et al\b|\((?:19|20)\d\d\))(?!.*\b(?:we|our)\b)")
_ON = re.compile(r"\b(?:on|in|for|of|use)\b[^.;()]{0,50}$", re.IGNORECASE)
_ELSEWHERE = re.compile(r"related|background|prior work|previous work|ablation", re.IGNORECASE)
_METRIC_REACH = 45
_LONGEST_SENTENCE = 600


def stated_scores(paper: PaperContext) -> list[StatedScore]:
    """Each score once, where it is first stated. Gains and other people's scores are left out."""
    document = paper.document
    first_page = 1 if any(section.page for section in document.sections) else None
    passages = [(Section(heading="", text=document.abstract, page=first_page), 1.0)]
    passages += [(s, 0.8) for s in document.sections if not _ELSEWHERE.search(s.heading)]
    found: dict[tuple[str, Decimal], StatedScore] = {}
    for section, weight in passages:
        place = 0
        for sentence in sentences(section.text) if _HAS_SCORE.search(section.text) else ():
            if len(sentence) <= _LONGEST_SENTENCE and (number := _HAS_SCORE.search(sentence)):
                place = max(place, section.text.find(sentence[:-1], place))
                page = section.page_at(place + number.end())
                for score in _read_sentence(sentence, page, weight, paper):
                    found.setdefault((score.dataset, score.value), score)
    return list(found.values())


def _read_sentence(
    sentence: str, page: int | None, weight: float, paper: PaperContext
) -> Iterator[StatedScore]:
    text = without_citations(sentence)
    verb = _ACHIEVES.search(text)
    if not verb:
        return
    subject = text[: verb.end()]
    model = paper.own.model_in(subject)
    is_presumed = weight == 1.0 and not (paper.own.is_study or lexicon.MODEL_FAMILY.search(subject))
    is_ours = (model or _WE.search(subject) or is_presumed) and not _AUTHORS.search(subject)
    datasets = [mention for mention in paper.datasets.find(text) if not mention.for_training]
    if not is_ours or not datasets:
        return
    numbers = _own_numbers(text, verb.start(), datasets)
    for position, number in enumerate(numbers):
        dataset, sureness = _dataset_of(position, numbers, datasets)
        metric, is_beside = _metric_of(position, numbers, _blanked(text, datasets))
        if dataset and metric:
            sureness *= 1.0 if is_beside or len(numbers) > 1 else 0.7
            sureness *= 1.0 if _is_tested_on(dataset, number, text) else 0.6
            yield StatedScore(
                sentence=sentence.strip(),
                page=page,
                printed=number[0],
                value=Decimal(number[1]),
                unit=number[2],
                model=model or paper.main_method(),
                task=paper.vocabulary.task(dataset.name, metric),
                dataset=dataset.name,
                metric=metric,
                split=_split(text[max(0, dataset.start - 25) : dataset.end + 25]),
                confidence=round(weight * sureness, 3),
            )


def _own_numbers(text: str, verb: int, datasets: list[DatasetMention]) -> list[re.Match[str]]:
    """The numbers that are no gain, no part of a name, and come before any rival is named."""
    numbers: list[re.Match[str]] = []
    previous: re.Match[str] | None = None
    for number in _NUMBER.finditer(text, verb):
        if any(mention.start <= number.start() < mention.end for mention in datasets):
            continue
        before = text[previous.end() if previous else verb : number.start()]
        is_listed = previous is not None and _LIST_JOINT.fullmatch(before)
        if _CHANGE_AFTER.match(text, number.end()):
            while numbers and _LIST_JOINT.fullmatch(text[numbers[-1].end() : number.start()]):
                number = numbers.pop()
        elif is_listed or (previous and previous not in numbers and _IN_LIST.fullmatch(before)):
            numbers += [number] if previous in numbers else []
        elif _OTHERS.search(before) and not re.search(
            r"\b(?:achiev|reach|obtain)\w+ (?:\w+ ){0,2}$", before
        ):
            break
        elif not _CHANGE_BEFORE.search(text, max(0, number.start() - 60), number.start()):
            is_change = re.match(
                r"improv|boost|reduc|push", text[verb:], re.I
            ) and not before.endswith(" to ")
            numbers += [] if is_change else [number]
        previous = number
    return numbers


def _dataset_of(
    position: int, numbers: list[re.Match[str]], datasets: list[DatasetMention]
) -> tuple[DatasetMention | None, float]:
    if len({mention.name for mention in datasets}) == 1:
        return datasets[0], 0.88
    if len(datasets) == len(numbers):
        return datasets[position], 0.8
    number = numbers[position]
    following = [mention for mention in datasets if mention.start > number.end()]
    is_named_after = datasets[0].start > numbers[0].start()
    if is_named_after and following and following[0].start - number.end() < _METRIC_REACH:
        return following[0], 0.6
    return None, 0.0


def _is_tested_on(dataset: DatasetMention, number: re.Match[str], text: str) -> bool:
    """Not so in `X (+ PubMed) obtains 38.7`."""
    return bool(_ON.search(text[: dataset.start])) or 0 <= dataset.start - number.end() <= 1


def _blanked(text: str, datasets: list[DatasetMention]) -> str:
    for mention in datasets:
        text = text[: mention.start] + " " * (mention.end - mention.start) + text[mention.end :]
    return text


def _metric_of(position: int, numbers: list[re.Match[str]], text: str) -> tuple[str | None, bool]:
    """The metric beside a number or else the sentence's only one, and whether it is beside."""
    number = numbers[position]
    after = re.split(r"[,;(]|\b(?:and|on|with|at)\b|\d+\.\d", text[number.end() :], maxsplit=1)[0]
    before = re.split(r"[,;]|\band\b|\d+\.\d+", text[: number.start()])[-1]
    for nearby in (after[:_METRIC_REACH], before[-_METRIC_REACH:]):
        if len(metrics := metrics_in_prose(f"a {nearby}")) == 1:
            return metrics[0], True
    metrics = metrics_in_prose(_NUMBER.sub("x", text))
    if len(metrics) == len(numbers) > 1:
        return metrics[position], False
    return metrics[0] if len(metrics) == 1 else None, False


def _split(text: str) -> Split | None:
    splits = splits_in(text)
    return splits[0] if len(splits) == 1 else None
