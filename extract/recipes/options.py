"""The recipes by name, with the settings that their papers give. Light to import."""

from dataclasses import dataclass
from enum import StrEnum


class Recipe(StrEnum):
    TDMS_IE = "tdms-ie"
    ORKG_TDM = "orkg-tdm"
    STRING_MATCH = "string-match"
    MULTI_LABEL = "multi-label"
    ENTITY_LINKING = "entity-linking"


class Context(StrEnum):
    """What DocTAET holds besides the title and the abstract."""

    ALL = "all"
    SETUP = "setup"
    TABLES = "tables"
    NONE = "none"


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """How the classifiers of an NLI recipe are fine-tuned, and what they read."""

    encoder: str = "google-bert/bert-base-uncased"
    layers: int | None = None
    """None keeps all of the encoder's."""
    epochs: int
    learning_rate: float
    weight_decay: float = 0.01
    batch_size: int = 32
    negatives: int | None
    """False hypotheses for each premise. None takes every one."""
    pairs: int | None = None
    """The most pairs in an epoch."""
    max_tokens: int | None = 512
    """None cuts nothing, which takes an encoder without a limit, such as XLNet."""
    context: str = Context.ALL.value
    echoes: bool = False
    """Marks the tokens that premise and hypothesis share, which neither paper does."""


PUBLISHED_TUNING = {
    Recipe.TDMS_IE: Tuning(epochs=3, learning_rate=5e-5, negatives=None),
    Recipe.ORKG_TDM: Tuning(epochs=14, learning_rate=1e-5, negatives=10),
}

DESCRIPTIONS = {
    Recipe.TDMS_IE: "TDMS-IE (Hou et al., 2019)",
    Recipe.ORKG_TDM: "ORKG-TDM (Kabongo et al., 2021)",
    Recipe.STRING_MATCH: "The string-match baseline of Hou et al. (2019)",
    Recipe.MULTI_LABEL: "The multi-label baseline of Hou et al. (2019)",
    Recipe.ENTITY_LINKING: "The entity-linking baseline of Hou et al. (2019), with our own tagger",
}
