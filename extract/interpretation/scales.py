"""Brings a printed score to its leaderboard's scale."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Conversion:
    power_of_ten: int = 0

    def value(self, printed: Decimal) -> Decimal:
        return Decimal(f"{printed.scaleb(self.power_of_ten):f}")

    def unit(self, printed: str | None) -> str | None:
        return {2: "%", -2: None}.get(self.power_of_ten, printed)

    @property
    def reasons(self) -> tuple[str, ...]:
        step = "multiplied by 100" if self.power_of_ten > 0 else "divided by 100"
        return (f"{step}, for the leaderboard's scale",) if self.power_of_ten else ()


def lone_conversion(value: Decimal, unit: str | None, median: float) -> Conversion:
    """For a score with no series around it. `median` is the leaderboard's, or NaN."""
    number = float(value)
    if unit != "%" and 10 * number < median <= 100 and number <= 1:
        return Conversion(2)
    return Conversion(-2 if median <= 1 < number <= 100 and number > 10 * median else 0)
