"""A ranking's scores over time, with the state of the art drawn in."""

from kg.views.charts.figure import plot_ranking

__all__ = ["plot_ranking"]
