"""Takes real records through sync, pull and export at the stand-in, and compares the rows.

Run as `python -m tests.loaders.orkg.round_trip RECORDS.jsonl [OPTION...]`, on the output of
`kg extract --format jsonl`. The options go to `kg orkg sync`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from kg.api.graph import open_store
from tests.loaders.orkg.standin.server import PASSWORD, USER, StandIn
from tests.loaders.orkg.support import exported_rows, leaderboard_rows, stored_rows


def planned_rows(plan):
    return {
        (wanted["paper"]["title"], c["task"], s["dataset"], s["metric"], c["model"], s["value"])
        for wanted in (paper["wanted"] for paper in plan["papers"])
        for c in wanted["contributions"]
        for s in c["scores"]
    }


def folded(rows):
    """ORKG keeps the letter case that a name first came in."""
    return {tuple(part and part.lower() for part in row) for row in rows}


def measure(server, store, records, options):
    """The rows that were chosen, those found at each stage, and the writes of a second sync."""
    login = {"ORKG_USERNAME": USER, "ORKG_PASSWORD": PASSWORD, "ORKG_TOKEN_URL": server.token_url}
    host = ["--host", server.url, "--rate", "1e9"]

    def kg(*arguments, store=store):
        command = [sys.executable, "-m", "kg", *arguments, "--store", store]
        environment = os.environ | login | {"NO_PROXY": "127.0.0.1"}
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout

    def sync():
        server.calls.clear()
        plan = json.loads(kg("orkg", "sync", "--apply", "--format", "json", *options, *host))
        print(f"sync: {len(server.calls)} requests, {len(server.writes)} of them writes")
        return planned_rows(plan)

    kg("import", records)
    chosen = sync()
    stages = {"leaderboards": leaderboard_rows(server.url)}
    sync()
    writes, empty = len(server.writes), f"{store}-pulled"
    kg("orkg", "pull", *host, store=empty)
    with open_store(empty) as pulled:
        stages["pulled store"] = stored_rows(pulled)
    stages["its export"] = exported_rows(kg("export", "--vocabulary", "orkg", store=empty))
    return chosen, stages, writes


def main(records, *options):
    with StandIn() as server, tempfile.TemporaryDirectory() as folder:
        chosen, stages, writes = measure(server, str(Path(folder, "store")), records, options)
    chosen = folded(chosen)
    papers, boards = ({row[part] for row in chosen} for part in (0, slice(1, 4)))
    print(f"chosen: {len(chosen)} rows of {len(papers)} papers on {len(boards)} leaderboards")
    for stage, rows in stages.items():
        missing, extra = chosen - folded(rows), folded(rows) - chosen
        print(f"{stage}: {len(rows)} rows, {len(missing)} missing, {len(extra)} extra")
        for row in [*missing, *extra]:
            print(f"  {row}")
    return int(not chosen or writes > 0 or any(folded(rows) != chosen for rows in stages.values()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
