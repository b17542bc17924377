"""A user's program, written against release 437e2f0. It prints what it finds in a store as JSON."""

import json
import sys

import kg

BEST = """SELECT ?model ?value WHERE {
  GRAPH ?c { ?named rdfs:label "Question Answering / TriviaQA / F1" ; kg:ranking ?ranking .
             ?board kg:ranking ?ranking ; kg:direction kg:HigherIsBetter ; kg:rankedSplit ?split }
  GRAPH ?g { ?score kg:leaderboard ?board ; kg:role kg:Own ; kg:value ?value ; kg:modelName ?model }
} ORDER BY DESC(?value)"""

with kg.open_store(sys.argv[1], create=False) as store:
    found = {"records": [record.to_dict() for record in store.records()]}
    found["received"] = [record.to_dict() for record in store.records(corrected=False)]
    for dataset, metric in [("squad 1.1", "F1"), ("Trivia Quiz", "F1"), ("Tidepool", "Wobble")]:
        ranking = store.leaderboard(dataset, metric=metric, baselines=True)
        found[dataset] = [ranking.direction, ranking.split, ranking.to_dicts()]
        found[f"{dataset}, canned"] = store.query(
            "leaderboard", dataset=dataset, metric=metric
        ).rows
    found["history"] = store.query("state-of-the-art", dataset="TriviaQA", metric="F1").rows
    found["paper"] = store.query("paper-results", paper="quill-encoder.pdf").rows
    found["own query"] = store.query(BEST).rows
    found["violations"] = store.validate()
print(json.dumps(found, default=str))
