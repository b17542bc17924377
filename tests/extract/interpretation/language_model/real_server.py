"""`--llm` against llama.cpp. Only `make test-llm` runs this file."""

import json
import os
from pathlib import Path

import kg
from kg.extract.interpretation.language_model import consulting
from tests.servers import llama_cpp

SQUAD = Path(__file__).parents[1] / "squad-plain.tex"
PRINTED = {"71.2", "73.4", "76.5", "80.1", "82.0", "85.9"}


def test_llama_cpp_fills_the_form(monkeypatch):
    """A small model may invent a dataset, but the schema holds it to the grid."""
    answers, complete = [], consulting.complete

    def noted(*request):
        answers.append(complete(*request))
        return answers[-1]

    monkeypatch.setattr(consulting, "complete", noted)
    monkeypatch.setenv("KG_LLM_KEY", "made-up-key")
    url = llama_cpp(Path(os.environ["KG_TESTS_GGUF"]), "made-up-key")
    record = kg.extract_paper(SQUAD, llm=url, llm_model="local")
    print(answers, record.warnings, record.run)

    [reading] = (json.loads(answer)["reading"] for answer in answers)
    assert {*reading["series"], *reading["entrants"]} == {"R1", "R2", "R3", "C1", "C2"}
    refusals = [warning for warning in record.warnings if "language model" in warning]
    assert all("does not name the dataset" in warning for warning in refusals)
    assert record.run.model.endswith("+fallback") == bool(refusals)
    assert {str(result.value) for result in record.results} <= PRINTED
