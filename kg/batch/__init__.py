"""Many papers at once: on all cores or on several machines, resumable, each within limits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kg.batch.limits import Limits
    from kg.batch.outcomes import Outcome, Status, Summary
    from kg.batch.runs import Batch

__all__ = ["Batch", "Limits", "Outcome", "Status", "Summary"]

_MODULES = {"Batch": "runs", "Limits": "limits"}


def __getattr__(name: str) -> Any:
    """Imports at first use, since `kg --help` needs only the limits."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'outcomes')}"), name)
