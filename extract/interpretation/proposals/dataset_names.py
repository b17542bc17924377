"""Finds the names of datasets in a paper's prose, whether or not a catalogue has them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.citations import without_citations
from kg.extract.interpretation.proposals.glossary import Glossary
from kg.extract.interpretation.proposals.text import is_coined, plain
from kg.extract.interpretation.proposals.vocabulary import KnownDataset, Vocabulary
from kg.ontology.registry import name_key
from kg.ontology.registry.metrics import find_measures
from kg.ontology.registry.splits import take_split

_WORD = r"\w(?:[\w+&']|[-/](?=\w)|(?<=\d)\.(?=\d))*"
_NAME_WORD = (
    r"(?:[A-Z]|[a-z]{1,6}-?[A-Z]|\d+[A-Z]|ogb|enwik|text8)(?:[\w+&']|[-/](?=\w)|(?<=\d)\.(?=\d))*"
)
NAME = rf"(?<![\w-]){_NAME_WORD}(?: (?:{_NAME_WORD}|v?\d+(?:\.\d)?(?![\w%]|[.-]\w))){{0,4}}"
"""A run of capitalised words, with the years and versions among them."""
_NAMES = re.compile(NAME)
_KIND_OF_DATA = re.compile(r"(?:ata ?set|enchmark|orpus|orpora|atabase)(s?)\b")
_NAME_BEFORE = re.compile(rf"({NAME})\)? {{1,2}}(?:[DdBbCc])$")
_LIST_AFTER = re.compile(
    r" ?(?:[:(]|,? (?:including|namely|such as|i\.e\.|e\.g\.)[,:]?|"
    r",(?= [A-Z])) ?([^.;]{3,}(?:\.\d[^.;]*)*)"
)
_LIST_SEPARATOR = re.compile(r" *,? and +| *, *| *\)")
_LEADING_WORDS = re.compile(
    r"^(?:(?:We|It|The|This|These|Our|Each|All|Both|A|An|In|On|For|Of|And|Two|Three|Four|Five|"
    r"Other|"
    r"Existing|Most|Many|Some|Such|New|Results?|Table|Figure|Section|Appendix|Evaluation|Training|"
    r"Test|Benchmark|Experiments?|Different|Several|Public|Standard|Large|Performance|Comparison)"
    r"(?: |$))+"
)
_NO_DATASET = re.compile(
    r"(?:NLP|QA|NER|NLI|VQA|LLMs?|MLLMs?|OOD|ID|IID|[23]D|RGB(?:-?[DT])?|AI|ML|RE|RL|CV|SFT|ASR|SOTA|"
    r"MT|"
    r"CT|MRI|KG|RAG|CoT|GUI|SR|IR|TTS|English|Chinese|Data|Full|Eval|\d+[KMB]|Sub-?[Tt]ask.*|"
    r"Multi\S*|Large\S*|Real\S*|Synthetic)"
    r"|.*-(?:based|scale|level|like|style|specific|related|only|domain|world)"
)
_TRAINED_ON = re.compile(r"(?:train(?:ed|ing)?|tuned|initiali[sz]ed) (?:\w+ )?(?:on|with|from) "
                         r"(?:the )?$", re.IGNORECASE)  # fmt: skip
_FOR_TRAINING = re.compile(r"[- ](?:pre-?train|train|as (?:the )?source)", re.IGNORECASE)
_PRETRAINED = re.compile(r"pre-? ?train|initiali|source", re.IGNORECASE)
_PRETRAINING_REACH = 25
_ON_NAME = re.compile(
    rf"(?:(?<!based )(?<!study )(?<!studies )(?<!lation )\b[Oo]n (?:[Tt]he |our )?|"
    rf"(?:(?<= sets )|(?<= split )|(?<= set ))of (?:the )?|"
    rf"\b(?:for|of|in) (?:the )?(?={NAME} (?:val|test|dev|data ?set|benchmark)))({NAME})"
)
_BEFORE_RESULTS = re.compile(rf"({NAME}) (?:results|leaderboard)")
_NEXT_NAME = re.compile(rf"(?:,? and|,| &) (?:the )?({NAME})(?=[,.]| and | data| bench|$)")
_TRAILING_WORDS = re.compile(
    r"(?: (?:Data ?[Ss]ets?|Benchmarks?|Corpus|Test|Val|Validation|Dev|Sets?|Tasks?|With|Using|"
    r"Under|For|In|And|Performance|Accuracy|Results)\b.*)"
)
_DATA_FOLLOWS = re.compile(r" (?:data ?set|benchmark|corpus|database|test|val|dev)")
_PLURAL = re.compile(r" (?:data ?sets|benchmarks|tasks|corpora)")
_AROUND_NAME = re.compile(r"^The (?=.* [Dd]ata)| (?:[Dd]ata ?sets?|[Bb]enchmark)$")
_HARDWARE = re.compile(r"GPU|CPU|TPU|NVIDIA|RTX|\b[AVH][18]00\b|Jetson|Table|Fig")
_TRANSFER = re.compile(r" ?(?:→|⇒|->|-to-| to ) ?")
_SHORTEST_FREE_SPELLING = 3
_LONGEST_WORDLIKE_ACRONYM = 6
_LONGEST_NAME_WORDS = 5
_SHORTEST_STEM = 4
_LOOK_BACK = 90
_LOOK_AHEAD = 400


@dataclass(frozen=True, slots=True)
class DatasetMention:
    name: str
    start: int
    end: int
    for_training: bool


class DatasetNames:
    """The names that stand for datasets in one paper."""

    def __init__(
        self, text: str, glossary: Glossary, vocabulary: Vocabulary, models: frozenset[str]
    ) -> None:
        self.vocabulary = vocabulary
        self._models = models
        self.glossary = glossary
        self._declared: dict[str, str] = {}
        self._runs: dict[str, list[tuple[str, int, int]]] = {}
        for name in _declared_names(text):
            if not self.glossary.is_concept(name.split()[-1]):
                self.declare(name)

    def is_attested(self, name: str) -> bool:
        """Whether a catalogue or the paper's text says that this is a dataset."""
        return name_key(name) in self._declared or self.vocabulary.dataset(name) is not None

    def declare(self, name: str) -> None:
        name = bare_name(name)
        self._declared.setdefault(name_key(name), name)
        self._runs.clear()

    def lookup(self, name: str) -> str | None:
        """The usual spelling, if the whole name is surely a dataset's."""
        key = name_key(name)
        if key in self._models:
            return None
        known = self.vocabulary.dataset(name)
        if not known and len(name) > _LONGEST_WORDLIKE_ACRONYM and name.endswith("s"):
            known = self.vocabulary.dataset(name[:-1])
        if key in self._declared and not (name.islower() and name.isalpha()):
            return known.name if known and _is_spelling_of(name, known) else self._declared[key]
        if known and known.is_distinct and _is_spelling_of(name, known):
            return known.name if known.listed or not self.glossary.is_concept(name) else None
        return None

    def abbreviated(self, header: str) -> str | None:
        """The dataset behind `Wisc.`, or behind a `TQA` that the text defines."""
        if long := self.glossary.long_form(header):
            return self.lookup(long) if len(header) > 2 or header.isupper() else None
        if header.endswith(".") and len(header) > _SHORTEST_STEM and header[0].isupper():
            name = self.starting_with(name_key(header))
            return name if name and not find_measures(header) else None
        return None

    def starting_with(self, key: str) -> str | None:
        """The shortest of the paper's datasets whose name starts so."""
        names = [name for other, name in self._declared.items() if other.startswith(key)]
        return self.spelling(min(names, key=len)) if names else None

    def spelling(self, name: str) -> str:
        """The usual spelling of a name that is taken for a dataset on other grounds."""
        name = bare_name(name)
        known = self.vocabulary.dataset(name)
        return (
            known.name
            if known and _is_spelling_of(name, known)
            else self._declared.get(name_key(name), name)
        )

    def find(self, text: str) -> list[DatasetMention]:
        mentions: list[DatasetMention] = []
        for run in _NAMES.finditer(text):
            if run[0] not in self._runs:
                self._runs[run[0]] = list(self.in_run(run[0]))
            for name, start, end in self._runs[run[0]]:
                start, end = run.start() + start, run.start() + end
                if mentions and _TRANSFER.fullmatch(text, mentions[-1].end, start):
                    source = mentions.pop()
                    name, start = f"{source.name} → {name}", source.start
                mentions.append(_mention(name, start, end, text))
        return mentions

    def evaluated_in(self, text: str) -> list[str]:
        """The datasets that a caption reports on. `on X` names one even if nothing else does."""
        mentions = [mention for mention in self.find(text) if not mention.for_training]
        introduced = [m for match in _ON_NAME.finditer(text) for m in self._listed(match, mentions)]
        # In `SLT results on PHOENIX`, what stands before the first `on` is no dataset.
        first = min((mention.start for mention in introduced), default=0)
        kept = [m for m in mentions if m.start >= first or name_key(m.name) in lexicon.SUITES]
        return list(dict.fromkeys(m.name for m in sorted(kept + introduced, key=lambda m: m.start)))

    def fitted_on(self, text: str) -> list[str]:
        """The datasets of `trained on X`, which is evaluated on too if nothing else is named."""
        mentions = [mention for mention in self.find(text) if mention.for_training]
        return [
            m.name
            for m in mentions
            if not _PRETRAINED.search(
                text[: m.end + _PRETRAINING_REACH], max(0, m.start - _PRETRAINING_REACH)
            )
        ]

    def before_results(self, text: str) -> str | None:
        """The new name in `X results`, which may be a dataset's."""
        match = _BEFORE_RESULTS.search(text)
        name = _LEADING_WORDS.sub("", match[1]) if match else ""
        return name if is_coined(name) and self._is_new_dataset(name, is_called_one=False) else None

    def _listed(
        self, first: re.Match[str], known: list[DatasetMention]
    ) -> Iterator[DatasetMention]:
        """The datasets of `on X, Y and Z`, up to the first name that is none."""
        text = first.string
        match: re.Match[str] | None = first
        while match:
            start, end = match.span(1)
            name = without_common_words(match[1])
            mention = next((m for m in known if m.start < end and m.end > start), None)
            if not mention and self._is_new_dataset(
                name, is_called_one=bool(_DATA_FOLLOWS.match(text, end))
            ):
                mention = _mention(self.spelling(name), start, end, text)
                # `on Open-QA benchmarks` names a kind of data.
                if (
                    match is first
                    and _PLURAL.match(text, end)
                    and not self.vocabulary.dataset(name)
                ):
                    return
                if lexicon.TASK_WORDS.match(text, end + 1) and not self.vocabulary.dataset(name):
                    return
            if not mention or mention.for_training:
                return
            yield mention
            match = _NEXT_NAME.match(text, end)

    def _is_new_dataset(self, name: str, *, is_called_one: bool) -> bool:
        if not (is_called_one or is_coined(name) or self.vocabulary.dataset(name)):
            return False
        if name_key(name) in self._models or name_key(name).removesuffix("s") in self._models:
            return False
        if not _could_be_dataset(name):
            return is_called_one and name == "VQA"  # The one task that shares its dataset's name.
        return not (
            self.glossary.is_concept(name)
            or lexicon.MODEL_FAMILY.search(name)
            or _HARDWARE.search(name)
        )

    def in_run(self, run: str) -> Iterator[tuple[str, int, int]]:
        """The datasets in a run of words, longest name first, with their offsets."""
        words = [match.span() for match in re.finditer(_WORD, run)]
        first = 0
        while first < len(words):
            for last in range(min(len(words), first + _LONGEST_NAME_WORDS) - 1, first - 1, -1):
                start, end = words[first][0], words[last][1]
                name = self.lookup(run[start:end])
                if not name and first == last:
                    name = self._variant(run[start:end])
                if name:
                    yield name, start, end
                    first = last
                    break
            first += 1

    def _variant(self, word: str) -> str | None:
        """`COCO-Stuff` and `KITTI2015` are datasets because `COCO` and `KITTI` are."""
        stem = re.match(r"(.{4,}?)(?:-[A-Z0-9]\S*|'?\d{2,4})$", word)
        rest, split = take_split(word)
        if split and word.startswith(f"{rest}-"):
            return self.lookup(rest)
        if stem and is_coined(stem[1]) and self.lookup(stem[1]):
            return word
        return word if re.search(r"\w-?Bench(?:-\w+)?$", word) else None


def bare_name(name: str) -> str:
    """`X` for `The X Dataset`, so that all papers give it one name."""
    return _AROUND_NAME.sub("", name) or name


def without_common_words(run: str) -> str:
    """The name in a run of capitalised words, such as `The X Test Set`."""
    return _LEADING_WORDS.sub("", _TRAILING_WORDS.sub("", run))


def _mention(name: str, start: int, end: int, text: str) -> DatasetMention:
    before = _TRAINED_ON.search(text, max(0, start - _LOOK_BACK), start)
    return DatasetMention(name, start, end, bool(before or _FOR_TRAINING.match(text, end)))


def _is_spelling_of(name: str, known: KnownDataset) -> bool:
    """`Math` and `DD` are not `MATH` and `D&D`, while `Cifar10` is `CIFAR-10`."""
    if len(name) < _SHORTEST_FREE_SPELLING:
        return name == known.name or (known.listed and name.isupper())
    if is_coined(name) or not name.isalpha() or name == known.name:
        return True
    if known.name.isupper():
        return len(name) > _LONGEST_WORDLIKE_ACRONYM or name.lower() in ("coco", "mnist", "glue")
    if is_coined(known.name):  # `Intra` is more likely the word than the obscure `IntrA`.
        is_likely = len(name) > _LONGEST_WORDLIKE_ACRONYM or known.is_well_known
        return is_likely and not re.search(r"-[A-Z]$", known.name)  # `Multiple`, `MultiPL-E`
    return name[0].isupper()


def _declared_names(text: str) -> Iterator[str]:
    """Names that the paper itself calls datasets: `the X dataset`, `two benchmarks: X and Y`."""
    for word in _KIND_OF_DATA.finditer(text):
        before = without_citations(text[max(0, word.start() - _LOOK_BACK) : word.start()])
        found = _listed_names(without_citations(text[word.end() : word.end() + _LOOK_AHEAD]))
        match = _NAME_BEFORE.search(before)
        # `QA datasets` is a kind of data, while `X and Y datasets` are two names.
        if match and (not word[1] or before[: match.start()].rstrip().endswith((" and", ","))):
            found.append(match[1])
        names = (_LEADING_WORDS.sub("", plain(name)) for name in found)
        yield from filter(_could_be_dataset, names)


def _listed_names(text: str) -> list[str]:
    listing = _LIST_AFTER.match(text)
    names = []
    for item in _LIST_SEPARATOR.split(listing[1]) if listing else ():
        name = _NAMES.fullmatch(
            item.strip().removeprefix("the ").partition(" for ")[0].partition(" (")[0]
        )
        if not name or lexicon.MODEL_FAMILY.search(name[0]):
            break
        names.append(name[0])
    return names if any(map(is_coined, names)) else []


def _is_metric(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]+(?:25|50|75)?|F1-\w+", name) and find_measures(name))


def _could_be_dataset(name: str) -> bool:
    if len(name) < 2 or not name[0].isalnum() or name.isdigit() or _NO_DATASET.fullmatch(name):
        return False
    return not (
        lexicon.MODEL_FAMILY.match(name)
        or lexicon.LANGUAGE_NAME.fullmatch(name)
        or _is_metric(name)
    )
