"""What a paper says that it contributes: the names of its models and of its datasets."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

from kg.extract.interpretation.proposals import lexicon
from kg.extract.interpretation.proposals.dataset_names import NAME
from kg.extract.interpretation.proposals.text import is_coined, plain
from kg.extract.interpretation.proposals.vocabulary import Vocabulary
from kg.ontology.registry import name_key

_ANNOUNCEMENT = re.compile(
    r"(?:e|aper|ork|eport|tudy) (?:\w+ly |also |further |then |first |thus |therefore |now )?"
    r"(?:propose|present|introduce|develop|design|build|create|construct|release|call|name|term|"
    r"dub|refer to|devise|describe|collect|curate|contribute)[sd]?\b"
    r"((?:[^.]|\.(?! ?[A-Z])){3,260})"
)
_WHO = re.compile(r"(?:\b[Ww]|[Tt]his (?:p|w|r|s))$")
_DIRECT = re.compile(
    rf"^ (?:(?:an?|the|our|it|this|novel|new|simple|first|model|method|approach|framework|"
    rf"architecture|resulting|as|and release|and evaluate) )*[\"“'`]*({NAME})"
)
_CALLED = re.compile(
    rf"(?:called|named|dubbed|termed|coined|namely|call|denoted|referred to|i\.e\.)"
    rf"(?: as| it)?[,:]? (?:the )?[\"“'`]*({NAME})"
)
_ABBREVIATED = re.compile(rf"\( ?({NAME}) ?\)")
_APPOSITION = re.compile(rf"(?:[,:]|--|—) ?(?:the )?({NAME})(?=,| which| that| to | for |$)")
_POSSESSED = re.compile(rf"(?:ur|roposed) (?:(?:method|model|approach|framework),? )?({NAME})")
_CLAUSE_END = re.compile(r" (?:that|which|to|for|by|with|based|using|on|in|from|of|where) ")
_DATA_WORD = re.compile(
    r"\b(?:data ?set|benchmark|corpus|testbed|test suite|evaluation suite)", re.I
)
_MODEL_WORD = re.compile(r"\b(?:model|method|approach|network|architecture|algorithm)s?\b", re.I)
_STUDY_TITLE = re.compile(
    r"bench(?:mark|\b)|\bevaluating|evaluation of (?:large|llm|multimodal|vision)|"
    r"empirical (?:study|evaluation|analysis|comparison)|"
    r"comparative|\bare (?:large language|llms)|"
    r"\bsurvey|\bassessing|\bhow (?:well|good|far)|\bcan (?:large|llms)|data ?set\b|"
    r"corpus\b",
    re.IGNORECASE,
)
_STUDY_ABSTRACT = re.compile(
    r"(?:evaluat|benchmark|assess|test|compar)(?:e|ed|ing|ion of|ions of)? (?:\w+ ){0,3}"
    r"(?:\d+|five|six|seven|eight|nine|ten|eleven|twelve|range of|several|various|multiple) "
    r"(?:[\w-]+ ){0,4}(?:models|systems|\w*LLMs|\w*LMs|agents)\b",
    re.IGNORECASE,
)
_REPORT = re.compile(
    r"(?:the )?([^:]+?) (?:technical report|tech report|(?:system|model) card|(?:herd|family) of)",
    re.IGNORECASE,
)
_GENERIC_ENDING = re.compile(
    r" (?:LLMs?|Transformers?|Networks?|Nets?|Models?|Framework)$|(?<=[A-Z]{3})s$|"
    r"[- ]\d+(?:\.\d)?[BM]$"
)
_NOT_A_NAME = re.compile(
    r"(?:Attention|Convolution|SGD|Adam|"
    r"LLMs?|MLLMs?|L?VLMs?|LMs?|NLP|AI|RL|ML|[23]D|CNNs?|RNNs?|GNNs?|GANs?|DNNs?|LSTMs?|MLPs?|"
    r"SOTA|SoTA|QA|NER|NMT|ASR|SSL|RAG|CoT|SFT|GPUs?|RGB|VQA|NAS|UDA|OOD|GCNs?|VAE|IoU|PyTorch|"
    r"Transformers?|English|Chinese|Table.*|Figure.*|Fig.*|Section.*|Sec.*|Appendix.*|Eq.*|"
    r"Algorithm.*|"
    r"[A-Z][a-z]+ly|First|Second|Third|Then|Here|Next|.*-|"
    r"We|The|In|This|Our|It|An?|I+|[A-Z]|\d+[A-Z])|.*'s|.*-(?:based|like|style|aware|level|free|"
    r"driven|guided|compatible|specific|supervised|agnostic|only)"
)
_TOKEN = re.compile(r"[^\W_]+(?:\.\d+)?(?:\++(?![\w ]*\w)|\+\+)?")
_SIZE_SUFFIX = re.compile(r"\++|v?\d+[a-z]?|base|large|small|tiny|xl|[a-z]")
_LONGEST_TITLE_NAME = 4
_LONGEST_NAME_TOKENS = 7
_POSSESSED_OFTEN = 3
_SHORT_NAME = 2


@dataclass(slots=True)
class Contributions:
    models: dict[str, str] = field(default_factory=dict)
    """Names by key, the surest first."""
    datasets: list[str] = field(default_factory=list)
    is_study: bool = False
    """Whether the paper's subject is how other people's models perform."""
    is_surely_study: bool = False
    guessed: set[str] = field(default_factory=set)
    """The names that only their prominence marks as the paper's."""
    short_names: dict[str, str] = field(default_factory=dict)
    """Ordinary words that stand for a model only as a whole label, as `Point` for `Point Net`."""

    def add_model(self, name: str) -> None:
        self.models.setdefault(name_key(name), name)

    def model_in(self, label: str) -> str | None:
        """The paper's own model that a label names, alone or with additions."""
        whole = name_key(label)
        if not any(key[:_SHORT_NAME] in whole for key in self.models):
            return self.short_names.get(whole)
        tokens = [name_key(token) for token in _TOKEN.findall(label)]
        for start in range(len(tokens)):
            for joined in accumulate(tokens[start : start + _LONGEST_NAME_TOKENS]):
                if joined in self.models:
                    return self.models[joined]
        for key, name in self.models.items():
            for token in tokens:
                if (
                    len(key) > 2
                    and token.startswith(key)
                    and _SIZE_SUFFIX.fullmatch(token, len(key))
                ):
                    return name
        for name in self.models.values():
            # `FooNet` in `FooNetLite`, where a capital shows that the name has ended.
            if len(name) > _SHORT_NAME + 1 and is_coined(name) and label.startswith(name):
                rest = label[len(name) :]
                if rest[:1].isupper() and (name[-1].islower() or rest[1:2].islower()):
                    return name
        return self.short_names.get(whole)


def find_contributions(
    title: str, abstract: str, body: str, vocabulary: Vocabulary
) -> Contributions:
    found = Contributions()
    named = [*_announced(abstract, is_abstract=True), *_announced(body, is_abstract=False)]
    named = [(name, is_data) for name, is_data in named if not _NOT_A_NAME.fullmatch(name)]
    if titled := _title_name(title, abstract):
        votes = [is_data for name, is_data in named if name_key(name) == name_key(titled)]
        subtitle = _CLAUSE_END.split(title, maxsplit=1)[0]
        is_data = votes[0] if votes else bool(_DATA_WORD.search(subtitle))
        named.insert(0, (titled, is_data or _is_called_dataset(titled, subtitle, body)))
    decided: set[str] = set()
    for name, is_data in named:
        if name_key(name) in decided:
            continue
        decided.add(name_key(name))
        known = vocabulary.dataset(name)
        if is_data or "Bench" in name:
            found.datasets.append(name)
        elif name == titled or not ((known and known.is_distinct) or _is_borrowed(name, title)):
            found.add_model(name)
    for name in _possessed(f"{abstract} {body}"):
        if name_key(name) not in decided and not (
            vocabulary.dataset(name) or _is_borrowed(name, title)
        ):
            found.add_model(name)
    for name in list(found.models.values()):
        short = _GENERIC_ENDING.sub("", name)
        if " " in short or lexicon.FAMOUS_MODEL.fullmatch(short) or _NOT_A_NAME.fullmatch(short):
            continue
        if is_coined(short) or name[-2:-1].isdigit():
            found.models.setdefault(name_key(short), name)
        else:
            found.short_names[name_key(short)] = name
    announces_data = any(is_data for _, is_data in _announced(abstract, is_abstract=True))
    found.is_surely_study = bool(
        _STUDY_TITLE.search(title)
        or (found.datasets and not found.models and "benchmark" in abstract)
        or (_STUDY_ABSTRACT.search(abstract) and (announces_data or not found.models))
    )
    found.is_study = found.is_surely_study or (announces_data and not found.models)
    return found


def _is_called_dataset(name: str, subtitle: str, body: str) -> bool:
    """The subtitle calls it one, and the text speaks of results on it."""
    is_announced = _DATA_WORD.search(subtitle) or "Benchmarking" in subtitle
    return bool(is_announced) and f"on {name}" in body.replace("on the ", "on ")


def is_generic(name: str) -> bool:
    """Whether a name stands for a field, a technique or a part of the paper."""
    return bool(_NOT_A_NAME.fullmatch(name))


def _title_name(title: str, abstract: str) -> str | None:
    report = _REPORT.match(plain(title))
    if report and len(report[1].split()) <= _LONGEST_TITLE_NAME:
        return report[1]
    name, colon, _ = plain(title).partition(":")
    name = name.strip()
    if not colon or not name or len(name.split()) > _LONGEST_TITLE_NAME:
        return None
    # Titles set in capitals spell the name as the abstract does not.
    if spelled := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", abstract, re.IGNORECASE):
        return spelled[0] if name.isupper() and not spelled[0].islower() else name
    return name if " " not in name else None


def _announced(text: str, *, is_abstract: bool) -> list[tuple[str, bool]]:
    """The names in sentences like `we propose X`, each with whether it is a dataset's."""
    names: list[tuple[str, bool]] = []
    for match in _ANNOUNCEMENT.finditer(text):
        if not _WHO.search(text, max(0, match.start() - 6), match.start()):
            continue
        clause = match[1]
        head = _CLAUSE_END.split(clause, maxsplit=1)[0]
        is_firm = is_abstract or re.search(
            "propose|introduce|call|name|term|dub", match[0][: match.start(1) - match.start()]
        )
        found = list(_CALLED.finditer(clause))[:1]
        if not is_abstract:
            found = [name for name in found if not name[0].startswith(("i.e", "namely", "denoted"))]
        if is_firm:
            abbreviated = _ABBREVIATED.search(head) if is_abstract else _abbreviation_of_name(head)
            found += filter(None, [_DIRECT.search(clause), abbreviated])
        if is_abstract and not found:
            found += filter(None, [_APPOSITION.search(clause) or _abbreviation_of_name(clause)])
        for name in found:
            if len(name[1]) <= _SHORT_NAME and not is_abstract:
                continue
            if name.re is _DIRECT and not _stands_alone(name[1], clause[name.end() :]):
                continue
            names.append((plain(name[1]), _is_data(head, name[1], clause[name.end() :])))
    return names


def _abbreviation_of_name(clause: str) -> re.Match[str] | None:
    """The `(LoT)` of `Learning on Trees (LoT)`, but not the `(SR)` of `super-resolution (SR)`."""
    for match in _ABBREVIATED.finditer(clause):
        if re.search(r"[A-Z][\w-]+ $", clause[: match.start()]):
            return match
    return None


def _stands_alone(name: str, after: str) -> bool:
    """`a Bayesian approach` names nothing."""
    return is_coined(name) or " " in name or bool(re.match(r"[\"”']*(?:[,:.]| \(| --|$)", after))


def _is_data(head: str, name: str, after: str) -> bool:
    description = _CLAUSE_END.split(after, maxsplit=1)[0] if name in head else ""
    data = _DATA_WORD.search(f"{head} {description}")
    model = _MODEL_WORD.search(f"{head} {description}")
    return bool(data and (not model or data.start() < model.start() + len("model ") + 1))


def _possessed(text: str) -> list[str]:
    """Names that the paper keeps calling `our X` or `the proposed X`."""
    counts = Counter(
        plain(match[1])
        for match in _POSSESSED.finditer(text)
        if match[0][0] == "r" or text[max(0, match.start() - 2) : match.start()] in (" o", " O")
    )
    return [
        name
        for name, count in counts.most_common(2)
        if count >= _POSSESSED_OFTEN and is_coined(name) and not _NOT_A_NAME.fullmatch(name)
    ]


def _is_borrowed(name: str, title: str) -> bool:
    return (
        bool(lexicon.FAMOUS_MODEL.fullmatch(name)) and name not in title.replace(":", " ").split()
    )
