"""The benchmark pages' queries, computed from the stored statements."""

from collections import defaultdict, namedtuple

from tests.loaders.orkg.standin.routing import route
from tests.loaders.orkg.standin.rules import page_of

Match = namedtuple("Match", "paper contribution problem dataset benchmark")


def matches(graph):
    return [
        Match(paper, contribution, problem, dataset, benchmark)
        for paper in graph.of_class("Paper")
        for contribution in graph.objects(paper.id, "P31", "Contribution")
        for problem in graph.objects(contribution.id, "P32", "Problem")
        for benchmark in graph.objects(contribution.id, "PWC_HAS_BENCHMARK", "C14022")
        for dataset in graph.objects(benchmark.id, "P2005", "BENCHMARK_DATASET")
    ]


def grouped(found, part):
    groups = defaultdict(list)
    for match in found:
        groups[getattr(match, part).id].append(match)
    return groups.values()


def named(thing):
    return {"id": thing.id, "label": thing.label}


def count_below(graph, group, predicate, of_class=None):
    return len({t.id for m in group for t in graph.objects(m.contribution.id, predicate, of_class)})


@route("GET", "/api/benchmarks/summary(?:/research-field/{id})?")
def benchmark_summary(request, field_id):
    graph = request.graph
    if field_id:
        request.thing(field_id, of_class="ResearchField")

    def fields(match):
        found = graph.objects(match.paper.id, "P30", "ResearchField")
        return [field for field in found if field_id in (None, field.id)]

    rows = [
        {
            "research_problem": named(group[0].problem),
            "research_fields": list({f.id: named(f) for m in group for f in fields(m)}.values()),
            "total_papers": len(grouped(group, "paper")),
            "total_datasets": len(grouped(group, "dataset")),
            "total_codes": count_below(graph, group, "P4077"),
        }
        for group in grouped(filter(fields, matches(graph)), "problem")
    ]
    return page_of(rows, request.query)


@route("GET", "/api/datasets/research-problem/{id}")
def datasets_of_problem(request, problem_id):
    request.thing(problem_id, of_class="Problem")
    found = [match for match in matches(request.graph) if match.problem.id == problem_id]
    rows = [
        {
            **named(group[0].dataset),
            "total_models": count_below(request.graph, group, "P1004", "Model"),
            "total_papers": len(grouped(group, "paper")),
            "total_codes": count_below(request.graph, group, "P4077"),
        }
        for group in grouped(found, "dataset")
    ]
    return page_of(rows, request.query, total=len(found))


@route("GET", "/api/datasets/{id}/problems")
def problems_of_dataset(request, dataset_id):
    request.thing(dataset_id, of_class="BENCHMARK_DATASET")
    found = [match for match in matches(request.graph) if match.dataset.id == dataset_id]
    return page_of([named(group[0].problem) for group in grouped(found, "problem")], request.query)


def rows_of(graph, match):
    years, months = (graph.objects(match.paper.id, predicate) for predicate in ("P29", "P28"))
    year, month = (int(years[0].label), int(months[0].label)) if years and months else (None, None)
    for model in graph.objects(match.contribution.id, "P1004", "Model") or [None]:
        for evaluation in graph.objects(match.benchmark.id, "P34", "C23007"):
            for metric in graph.objects(evaluation.id, "P45074", "C20041"):
                for value in graph.objects(evaluation.id, "P45073", "C23008"):
                    for score in graph.objects(value.id, "P45075"):
                        yield {
                            "model_name": model and model.label,
                            "model_id": model and model.id,
                            "score": score.label,
                            "metric": metric.label,
                            "paper_id": match.paper.id,
                            "paper_title": match.paper.label,
                            "paper_month": month,
                            "paper_year": year,
                        }


@route("GET", "/api/datasets/{id}/problem/{id}/summary")
def leaderboard(request, dataset_id, problem_id):
    """Identical rows merge, and the total is counted before they do."""
    graph, merged, total = request.graph, {}, 0
    request.thing(dataset_id, of_class="BENCHMARK_DATASET")
    request.thing(problem_id, of_class="Problem")
    for match in matches(graph):
        if (match.dataset.id, match.problem.id) != (dataset_id, problem_id):
            continue
        urls = {code.label for code in graph.objects(match.contribution.id, "P4077")}
        for row in rows_of(graph, match):
            total += 1
            kept = merged.setdefault(tuple(row.values()), row)
            kept["code_urls"] = sorted(urls.union(kept.get("code_urls", [])))
    return page_of(list(merged.values()), request.query, total=total)
