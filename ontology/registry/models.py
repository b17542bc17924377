"""What a model's name tells: its family and size, or a method and the base model under it.

`models.tsv` lists the families that methods are applied to. Any other name is a family of its own.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache, lru_cache

from kg.ontology.records.identity import is_self_reference, shared_citation
from kg.ontology.registry.files import listed, read_rows

LONGEST_NAME = 200
"""Longer text is no name, and is compared as it stands."""
LONGEST_NAMESAKE = 6

_GRADES = {"t": "tiny", "s": "small", "m": "medium", "b": "base", "l": "large", "h": "huge"}
_SYNONYMS = {word: letter for letter, word in _GRADES.items()} | {
    "xlarge": "xl", "xxlarge": "xxl", "giant": "g", "it": "instruct", "inst": "instruct",
    "hf": "", "plus": "+",
}  # fmt: skip
_GENERIC = re.compile(
    r"(?:base(?:line)?s?|full(?:y)?|model|method|system|default|standard|vanilla|original|naive"
    r"|random|oracle|human|majority|chance|dense|sparse|teacher|student|source|target|single|joint"
    r"|ensemble|best|prev(?:ious)?|prior|sota|average|avg|mean|none|all|only|no|upper|lower|bound"
    r"|(?:un|semi|self)?supervised|fine|tun(?:ed?|ing)|finetun(?:ed?|ing)|sft|from|scratch|frozen"
    r"|pre|train(?:ed|ing)?|pretrain(?:ed|ing)?|linear|prob(?:e|ing)|greedy|uniform|direct|data"
    r"|ground|truth|real|reference|backbone|transformer|cnn|rnn|(?:bi)?lstm|gru|mlp|svm|precision"
    r"|rand|init|tiny|small|medium|large|huge|[\d.]+)"
)
_COUNT = r"(?:\d+x)?\d+(?:\.\d+)? ?(?:b\d?|m)(?![a-z\d])"
_GRADE = r"(?:tiny|small|medium|base|large|huge|giant|x{1,2}(?:large|l)|[tsmblhg])(?![a-z])"
_VARIANT = (
    r"(?:chat|instruct|inst|it|hf|turbo|mini|pro|flash|ultra|opus|sonnet|haiku|math|coder|vl"
    r"|(?:un)?cased|\d+k|v\d+(?:\.\d+)?)(?![a-z\d])"
)
_SIZE = re.compile(rf"(?<![\d.]){_COUNT}|(?<=[-_ ]){_GRADE}(?:/?\d+)?(?![\d.])", re.IGNORECASE)
_COUNTS = re.compile(rf"(?<![\d.]){_COUNT}", re.IGNORECASE)
_BRACKETED_SIZE = re.compile(rf" ?\(((?:[-, ]*(?:{_COUNT}|{_GRADE}|{_VARIANT}))+)\)", re.IGNORECASE)
_ASIDES = re.compile(
    r"[†‡§¶♦♣♠♥◦•⋆∗*^]|\[[\d, ]+\]|[(\[](?:ours?|proposed|this (?:work|paper)|reported)[)\]]"
    r"|(?<=\S) ?\([^()]*(?:et al\.?,?|,) (?:19|20)\d\d[a-z]?\)",
    re.IGNORECASE,
)
_JOINTS = re.compile(r"[()\[\],;]| & | / | w/ ?(?!o)| with |(?<!\+)\+(?= ?\w)(?!\+)", re.IGNORECASE)
_CONTINUATION = re.compile(r"[-+−–]|w/|with(?:out)? ", re.IGNORECASE)
_AUTHORS = re.compile(r"\bet\.? al\b|^\w+(?: (?:and|&) \w+)?,? \(?(?:19|20)\d\d[a-z]?\)?$")
_SETTINGS = {
    "shots": re.compile(r"\b(?:(?:\d+|zero|one|few)[- ]?shots?\b|(?<=\()ZS(?=\)))", re.IGNORECASE),
    "ratio": re.compile(r"(\d+(?:\.\d+)? ?%|\b[1-4]:[48]\b)(?: sparsity| sparse| pruned)?"),
    "precision": re.compile(
        r"\b(\d+(?:\.\d+)?[- ]?bits?|W\d+A\d+|W[2348]|(?:int|fp|bf|nf|b?float)\d+)\b", re.IGNORECASE
    ),
}
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)*|[+@#&×→]")


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    """Without footnote marks and settings."""
    key: str
    """Equal for all spellings."""
    is_shared: bool
    """False for a name such as "Ours" or "Baseline", which means something only in its paper."""
    family: str
    size: str | None = None
    method: str | None = None
    base: "Model | None" = None
    settings: dict[str, str] = field(default_factory=dict, compare=False)
    """The shots, ratio and precision that the name states."""

    @property
    def stem(self) -> str:
        """The key of the method, or else of the family."""
        return _key(self.method or self.family)


@lru_cache(maxsize=1 << 16)
def read_model(name: str, backbone: str | None = None) -> Model:
    """`backbone` is the base model, where a table gives it apart from the name."""
    if len(name) > LONGEST_NAME:
        return Model(name=name, key=name, is_shared=False, family=name)
    text = " ".join(_ASIDES.sub(" ", unicodedata.normalize("NFKC", name)).split()) or name
    text, settings = _take_settings(_BRACKETED_SIZE.sub(r" \1", text))
    is_shared = not (is_self_reference(text) or _AUTHORS.search(text) or _CONTINUATION.match(text))
    parts = [part.strip(" -_/") for part in _JOINTS.split(text.replace(" - ", " w/o "))]
    base, rest = _take_base(list(filter(None, parts)))
    if rest:
        is_shared &= not _is_generic(rest[0])
    if backbone and not base and is_base_model(named := read_model(backbone)):
        base = named
    method = " + ".join(rest) if base else None
    own = _key("".join(f" {part}" for part in rest))
    weights = (value.casefold() for what, value in settings.items() if what != "shots")
    key = ";".join([f"{own}@{base.key}" if base and own else base.key if base else own, *weights])
    if base and not rest:
        return Model(**{**vars(base), "key": key, "is_shared": is_shared, "settings": settings})
    sized = _SIZE.search(text)
    return Model(
        name=f"{method} ({base.name})" if base else text or name,
        key=key or name,
        is_shared=is_shared and bool(own),
        family=method or (text[: sized.start()].strip(" -_(") if sized else "") or text or name,
        size=base.size if base else sized and _size(sized[0]),
        method=method,
        base=base,
        settings=settings,
    )


def cited_author(model: Model, citation: str | None) -> str | None:
    """Who tells namesakes apart, where a name is short enough to be coined twice, as DANet was."""
    cited = shared_citation(model.name, citation)
    is_short = len(model.key) <= LONGEST_NAMESAKE and model.key.isalpha() and not model.size
    return cited.split()[0] if cited and is_short else None


def are_one(name: str, citation: str | None, other: str, other_citation: str | None) -> bool:
    """Whether two papers mean the same model."""
    one, two = read_model(name), read_model(other)
    authors = {cited_author(one, citation), cited_author(two, other_citation)} - {None}
    return one.key == two.key and one.is_shared and two.is_shared and len(authors) < 2


def is_base_model(model: Model) -> bool:
    """Whether it is of a listed family, with no method applied to it."""
    return bool(_families()[0].fullmatch(model.name))


def is_parameter_count(size: str | None) -> bool:
    return bool(size and _COUNTS.fullmatch(size))


def setting_text(kind: str, value: str) -> str:
    """One spelling: `0` for "zero-shot", `4-bit` for "4 bits" and "int4", `25%` for "25.0 %"."""
    text = " ".join(value.split())
    if kind == "shots":
        text = re.sub(r"[- ]?shots?$", "", text.lower())
        return {"zero": "0", "zs": "0", "one": "1"}.get(text, text)
    if kind == "ratio":
        return re.sub(r"(?:\.0+)? ?%", "%", text)
    if bits := re.fullmatch(r"(?:int)?(\d+(?:\.\d+)?)(?:[- ]?bits?)?", text, re.IGNORECASE):
        return f"{bits[1]}-bit"
    return text.upper().replace("BFLOAT", "BF").replace("FLOAT", "FP")


def stated_setting(text: str) -> tuple[str, str] | None:
    """The kind and value of a text that is nothing but a setting, such as "int4"."""
    rest, settings = _take_settings(text[:LONGEST_NAME])
    return next(iter(settings.items())) if len(settings) == 1 and not rest else None


def _take_settings(text: str) -> tuple[str, dict[str, str]]:
    """Of several, the last counts: `LLaMA (FP16) w/ GPTQ (2-bit)` has two bits."""
    settings = {}
    for kind, pattern in _SETTINGS.items():
        if found := pattern.findall(text):
            settings[kind] = setting_text(kind, found[-1])
            text = pattern.sub("", text)
    if settings:
        text = re.sub(r"(?<=\()[ ,;+]+|[ ,;+]+(?=\))", "", text).replace("()", "")
        text = re.sub(r"(?: \+|[-, ])+$", "", " ".join(text.split())).lstrip("-, ")
    return text, settings


def _take_base(parts: list[str]) -> tuple[Model | None, list[str]]:
    """The known model among the parts of a name, the most exactly named first, and the rest."""
    found = []
    for place, part in enumerate(parts):
        for match in _families()[0].finditer(part):
            before, after = part[: match.start()], part[match.end() :]
            base = _base(match)
            # `Video-LLaMA` and `LLaMA-Adapter` are names of their own.
            is_apart = before[-1:] in " " and after[:1] in " "
            if not (before or after) or (base.size and (is_apart or is_parameter_count(base.size))):
                around = [text.strip(" -_/") for text in (before, after)]
                found.append((base, [*parts[:place], *filter(None, around), *parts[place + 1 :]]))
    return max(found, key=lambda pair: pair[0].size is not None, default=(None, parts))


def _base(match: re.Match[str]) -> Model:
    row = _families()[1][re.sub(r"[-_ ]", "", match["family"]).lower()]
    number, rest = (match["number"] or "").strip("-_ ").lstrip("vV"), match["rest"]
    sized = _SIZE.search(f" {rest}")
    size = _size(sized[0]) if sized else None
    if row["number"] == "size":
        family, size = row["name"], number or size
        name = f"{family}-{number}{rest}" if number else f"{family}{rest}"
    else:
        # The first of a family has its number only in hindsight.
        family = f"{row['name']}-{number}" if number not in ("", "1", "1.0") else row["name"]
        variants = re.findall(r"[^-_ ]+", _SIZE.sub(" ", f" {rest}", count=1))
        joint = " " if family[-1].isdigit() and "-" in family else "-"
        name = " ".join([f"{family}{joint}{size}" if size else family, *variants])
    return Model(name=name, key=_key(name), is_shared=True, family=family, size=size)


def _size(text: str) -> str:
    if _COUNTS.fullmatch(text):
        count = re.sub(r"(\d)b(\d)", r"\1.\2b", text.lower().replace(" ", ""))
        return re.sub(r"\.0+(?=[bm])", "", count).upper().replace("X", "x")
    grade, patch = re.split(r"/?(?=\d)|$", text, maxsplit=1)
    # ViT-g is giant, and ViT-G is gigantic.
    word = {"g": "giant", "G": "gigantic"}.get(grade) or _GRADES.get(grade.lower(), grade.lower())
    word = word.upper().replace("ARGE", "") if word.startswith("x") else word.capitalize()
    if patch and grade.lower() not in ("g", "giant"):
        is_number = len(patch) == 1 and "/" not in text  # As in EfficientNet-B0.
        return (word if word[0] == "X" else word[0]) + ("" if is_number else "/") + patch
    return f"{word}/{patch}" if patch else word


@lru_cache(maxsize=1 << 16)
def _key(text: str) -> str:
    """Without case or punctuation, and with the number of parameters at the end."""
    counts = [_size(count).lower() for count in _COUNTS.findall(text)]
    plain = re.sub(
        r"(?<![^\W\d_])v(?=\d)|(?<=[a-zA-Z]{3})v(?=\d)", "", _COUNTS.sub(" ", text).lower()
    )
    tokens = _TOKEN.findall(unicodedata.normalize("NFKD", plain))
    key = ""
    for token in tokens:
        token = _SYNONYMS.get(token, token) if key else token
        key += "-" * (key[-1:].isdigit() and token[:1].isdigit()) + re.sub(r"\.0$", "", token)
    return ":".join([key, *counts])


def _is_generic(text: str) -> bool:
    words = re.findall(r"[^\W_]+(?:\.\d+)?", _COUNTS.sub(" ", text).casefold())
    is_too_short = len(words) == 1 and len(words[0]) <= 2 and words[0].isalpha()
    return is_too_short or all(map(_GENERIC.fullmatch, words))


@cache
def _families() -> tuple[re.Pattern[str], dict[str, dict[str, str]]]:
    rows = {
        name: row for row in read_rows("models") for name in (row["name"], *listed(row["aliases"]))
    }
    names = "|".join(re.sub("[- ]", "[-_ ]?", name) for name in sorted(rows, key=len, reverse=True))
    pattern = (
        rf"(?<![^\W_])(?P<family>(?a:{names}))"
        rf"(?P<number>[-_ ]?v?(?!{_COUNT})\d+(?:\.\d+)?o?(?![\d.]))?"
        rf"(?P<rest>(?:[-_ ]*(?:{_COUNT}|{_VARIANT}|{_GRADE}(?:/?\d+)?))*)(?![^\W_]|\+(?! ?\w))"
    )
    by_key = {re.sub("[- ]", "", name).lower(): row for name, row in rows.items()}
    return re.compile(pattern, re.IGNORECASE), by_key
