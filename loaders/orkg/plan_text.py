"""A plan for people to read."""

import csv
import io
from collections import Counter
from collections.abc import Iterator

from kg.loaders.orkg.papers import display_name
from kg.loaders.orkg.plan import Action, PaperPlan, Plan
from kg.ontology.support.delimited import guarded
from kg.ontology.support.plural import counted

_SUMMARY_VERBS = ("create", "reuse", "change", "remove", "repair", "skip", "undecided")


def plan_lines(plan: Plan) -> Iterator[str]:
    yield f"Plan for {plan.host}"
    told: set[Action] = set()
    totals: dict[str, Counter[str]] = {verb: Counter() for verb in _SUMMARY_VERBS}
    for paper in plan.papers:
        # Papers share their tasks, datasets, metrics and models, which are told once.
        actions = [a for a in paper.actions if a not in told]
        told.update(a for a in actions if a.is_about_a_name)
        for action in actions:
            totals[action.verb][action.kind] += 1
        if actions or paper.error or paper.wanted.held_back:
            yield from _paper_lines(paper, actions)
    totals["repair"]["leftover node"] += plan.leftovers
    yield ""
    for verb, kinds in totals.items():
        if +kinds:
            yield f"{verb + ':':<11}" + ", ".join(counted(n, kind) for kind, n in (+kinds).items())
    yield from _closing_lines(plan)


def _paper_lines(paper: PaperPlan, actions: list[Action]) -> Iterator[str]:
    yield ""
    yield display_name(paper.wanted.paper)
    if paper.error:
        yield f"  failed: {paper.error}"
    for action in actions:
        detail = f": {action.detail}" if action.detail else ""
        yield f"  {action.verb:<10}{action.kind:<13}{action.subject}{detail}"
    for held in paper.wanted.held_back:
        results = counted(held.results, "result")
        yield f"  {'hold back':<10}{results:<13}{held.subject}: {held.reason}"
        yield f"{'':<25}{held.command}"


def _closing_lines(plan: Plan) -> Iterator[str]:
    if unchanged := sum(paper.unchanged for paper in plan.papers):
        yield f"unchanged: {counted(unchanged, 'score')}"
    left_out: Counter[str] = Counter()
    for paper in plan.papers:
        left_out.update(paper.wanted.left_out)
    for reason, number in left_out.most_common():
        yield f"left out:  {counted(number, 'result')} {reason}"
    if held := sum(each.results for paper in plan.papers for each in paper.wanted.held_back):
        yield f"held back: {counted(held, 'result')}; mend them as shown, or add --unchecked"
    for choice in plan.unused_mapping:
        yield f"unused:    the mapping of the {choice.kind} {choice.name!r}"
    if failed := sum(bool(paper.error) for paper in plan.papers):
        yield f"failed:    {counted(failed, 'paper')}"
    if not plan.has_work:
        yield "Nothing to write."


def mapping_template(plan: Plan) -> str:
    """A mapping file with a row, and no id yet, for each undecided name."""
    text = io.StringIO()
    rows = [(action.kind, guarded(action.subject), "") for action in plan.undecided]
    csv.writer(text, lineterminator="\n").writerows([("kind", "name", "id"), *dict.fromkeys(rows)])
    return text.getvalue()
