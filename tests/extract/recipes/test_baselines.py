from dataclasses import replace
from decimal import Decimal

import pytest

from kg.extract.document import Document
from kg.extract.readers import read_document
from kg.extract.recipes.contexts import Digest
from kg.extract.recipes.entity_linking import EntityLinking
from kg.extract.recipes.string_match import StringMatch
from kg.ontology.records import LeaderboardName, Paper

PAPER = r"""\documentclass{article}\title{Wren}\begin{document}
\begin{abstract}A model for language modeling.\end{abstract}
\section{Introduction}We evaluate nothing here.
\section{Experiments}We evaluate on the Fables corpus. Training took a day.
\begin{table}\caption{Results on Fables.}\begin{tabular}{lcc}
Model & Perplexity & Accuracy\\ \hline
Older & 70.1 & 30.5\\
Wren & \textbf{61.2} & \textbf{33.4}\\
Wren, large & \textbf{58.9} & \textbf{35.6}\\
\end{tabular}\end{table}\end{document}"""
PERPLEXITY = LeaderboardName("language_modeling", "Fables", "Perplexity")
ACCURACY = PERPLEXITY._replace(metric="Accuracy")
OTHERS = [
    PERPLEXITY._replace(task="Dependency parsing"),
    PERPLEXITY._replace(dataset="Sagas"),
    PERPLEXITY._replace(metric="BLEU"),
]


@pytest.fixture
def digest(tmp_path):
    (tmp_path / "wren.tex").write_text(PAPER)
    return Digest.of(read_document(tmp_path / "wren.tex"))


def test_doctaet_has_the_cued_sentences_of_the_experiments_and_the_tables_words(digest):
    assert digest.doctaet == (
        "Wren A model for language modeling. We evaluate on the Fables corpus. "
        "Results on Fables. Perplexity Accuracy"
    )


def test_a_caption_whose_cells_were_lost_is_table_information_too():
    document = Document(paper=Paper(title="Wren"), lone_captions=("Results on Sagas.",))
    assert Digest.of(document).doctaet == "Wren Results on Sagas."


def test_only_bold_scores_have_a_context(digest):
    assert [score.printed for score in digest.scores] == ["61.2", "33.4", "58.9", "35.6"]
    assert digest.scores[0].context == "Perplexity Results on Fables."


def test_string_match_needs_all_three_names_and_takes_the_best_score(digest):
    found = StringMatch().find(digest, [PERPLEXITY, ACCURACY, *OTHERS])
    assert {x.leaderboard: x.score.value for x in found} == {
        PERPLEXITY: Decimal("58.9"),
        ACCURACY: Decimal("35.6"),
    }
    assert StringMatch().find(replace(digest, scores=()), [PERPLEXITY]) == []


def test_entity_linking_allows_a_name_to_differ_in_part(digest):
    longer = PERPLEXITY._replace(dataset="Fables (English)")
    found = EntityLinking(0.7).find(digest, [PERPLEXITY, longer, *OTHERS])
    assert {x.leaderboard: x.confidence for x in found} == {PERPLEXITY: 1, longer: 4 / 5}


def test_the_multi_label_baseline_gives_a_paper_one_score(kg, measured, solar, tmp_path):
    assert (
        kg("train", solar, "--recipe", "multi-label", "--least-papers", 2, "-o", tmp_path)[0] == 0
    )
    rows = measured(solar, "--model", tmp_path, "--split", "train")
    assert rows["TDM"]["f1"] == 100
    assert rows["TDM with Unknown"]["recall"] < 100
    assert 0 < rows["TDMS"]["right"] <= 5
