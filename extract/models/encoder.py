"""The pretrained base encoder: from a folder, from the local cache, or from the hub."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from kg.ontology.support.errors import KgError

_FILES = ["config.json", "tokenizer*.json", "vocab.*", "merges.txt", "*.model"]
REVISIONS = {"cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a"}
"""What was fine-tuned on an encoder would not fit a later upload under its name."""
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
"""Older encoders have only the second, from which torch is told to take nothing but tensors."""


@dataclass(frozen=True)
class Encoder:
    model: Any
    tokenizer: Any

    @property
    def digest(self) -> str:
        """Tells encoders of one shape apart. Fine-tuned changes fit only their own base."""
        words = self.model.get_input_embeddings().weight.detach()
        return sha256(words[:1000].half().cpu().numpy().tobytes()).hexdigest()[:16]


def load_encoder(source: str, layers: int | None) -> Encoder:
    """`source` is a folder or a name on the Hugging Face hub. Without `layers`, all are kept."""
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    folder = _folder(source)
    try:
        config = AutoConfig.from_pretrained(folder)
        if layers:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        model = AutoModel.from_pretrained(folder, config=config, weights_only=True)
        tokenizer = AutoTokenizer.from_pretrained(folder)
    except Exception as error:  # transformers raises a different kind for each damaged file
        cause = str(error).splitlines()[0]
        raise KgError(f"{source}: not a usable encoder: {cause}") from error
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return Encoder(model.float().eval(), tokenizer)


def _folder(source: str) -> Path:
    if Path(source).is_dir():
        return Path(source)
    if source.startswith((".", "/", "~")) or source.count("/") > 1 or "\\" in source:
        raise KgError(f"{source}: no such folder for the base encoder")
    revision = REVISIONS.get(source)
    failure: Exception | None = None
    # The cache goes first, so that only the first use needs the network.
    for offline, weights in product((True, False), _WEIGHTS):
        try:
            wanted = [*_FILES, weights]
            folder = Path(
                snapshot_download(
                    source, revision=revision, allow_patterns=wanted, local_files_only=offline
                )
            )
        except Exception as error:  # the hub's client passes on the errors of its HTTP library
            failure = error
            if not offline:
                break
            continue
        if (folder / weights).exists():
            return folder
    pinned = f" --revision {revision}" if revision else ""
    raise KgError(
        f"the base encoder {source} is not in the cache and could not be downloaded from "
        "huggingface.co. Run this again once with a network. Or, on a machine that has one, run "
        f"`hf download {source}{pinned} --local-dir encoder`, copy that folder here, and "
        "pass `--encoder encoder` or set KG_ENCODER."
    ) from failure
