from decimal import Decimal
from pathlib import Path

import pytest

from kg.extract.evaluation.corpus import Label, LabelledPaper
from kg.extract.recipes.experiments import run_trial
from kg.extract.recipes.folder import read_trial, write_trial
from kg.extract.recipes.protocols import Protocol, plan_trials, sample
from kg.ontology.records import Leaderboard, LeaderboardName, Listing, PaperRecord
from kg.ontology.support.errors import KgError


def board(dataset):
    return LeaderboardName("Tagging", dataset, "F1")


def paper(number, split, *datasets):
    labels = tuple(Label(board(dataset), Decimal(90), True) for dataset in datasets)
    return LabelledPaper(f"p{number}", split, Path(f"{number}.tex"), labels)


MANY = [paper(n, "test" if n % 7 < 3 else "train", f"set {n % 20}") for n in range(200)]


def test_five_papers_over_all_splits_make_a_candidate_and_the_rest_is_unknown():
    papers = [paper(n, "train", "Common") for n in range(3)]
    papers += [paper(3, "dev", "COMMON", "Rare"), paper(4, "test", "common")]
    papers += [paper(5, "test", *["Rare"] * 5)]
    (trial,) = plan_trials(Protocol.PUBLISHED, papers, None, 0)
    assert trial.candidates == [board("Common")]
    assert [len(p.labels) for p in trial.apply(papers)] == [1, 1, 1, 1, 1, 0]
    assert [p.split for p in trial.apply(papers)] == [p.split for p in papers]


def test_a_paper_in_two_corpora_counts_once():
    papers = [paper(n, "train", "Common") for n in range(3)]
    with pytest.raises(KgError, match="no leaderboard has 5 or more papers"):
        plan_trials(Protocol.PUBLISHED, papers * 2, None, 0)


def test_the_two_folds_are_different_70_30_splits():
    trials = plan_trials(Protocol.TWO_FOLD, MANY, None, 0)
    first, second = ({p.id for p in t.apply(MANY) if p.split == "test"} for t in trials)
    assert len(first) == len(second) == 60
    assert 0 < len(first & second) < 35
    assert trials == plan_trials(Protocol.TWO_FOLD, MANY[::-1], None, 0)
    assert trials != plan_trials(Protocol.TWO_FOLD, MANY, None, 1)


def test_zero_shot_tests_only_leaderboards_that_training_lacks():
    papers = [*MANY, *(paper(200 + n, "test", f"set {n}", f"set {n + 1}") for n in range(19))]
    (trial,) = plan_trials(Protocol.ZERO_SHOT, papers, None, 0)
    train, test = (
        {x.leaderboard for p in trial.apply(papers) if p.split == split for x in p.labels}
        for split in ("train", "test")
    )
    assert train and test and not train & test
    assert len(trial.candidates) == 20
    assert set(trial.splits.values()) == {"unused"}


def test_negatives_are_wrong_and_differ_between_papers():
    (trial,) = plan_trials(Protocol.PUBLISHED, MANY, None, 0)
    drawn = trial.negatives(MANY[0], 10, 0)
    assert len(set(drawn)) == 10
    assert board("set 0") not in drawn
    assert drawn != trial.negatives(MANY[20], 10, 0)
    assert len(trial.negatives(MANY[0], None, 0)) == len(trial.negatives(MANY[0], 100, 0)) == 19


def test_a_larger_sample_holds_the_smaller():
    assert set(sample(range(100), 5, 0)) < set(sample(range(100), 20, 0))


def test_a_trial_is_stored_with_a_version(tmp_path):
    trial = plan_trials(Protocol.TWO_FOLD, MANY, None, 0)[0]
    write_trial(tmp_path, trial)
    assert read_trial(tmp_path) == trial
    path = tmp_path / "protocol.json"
    path.write_text(path.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(KgError, match="upgrade leaderboard-kg"):
        read_trial(tmp_path)
    path.write_text("[")
    with pytest.raises(KgError, match=r"protocol\.json: damaged"):
        read_trial(tmp_path)


def test_a_prediction_counts_under_the_name_that_the_corpus_lists():
    papers = [paper(n, "train", "CoNLL 2003 (English)") for n in range(5)]
    (trial,) = plan_trials(Protocol.PUBLISHED, papers, None, 0)
    listed = Listing(**board("CoNLL 2003 (English)")._asdict())
    found = Leaderboard(**board("CoNLL 2003")._asdict(), listed_as=listed)
    record = PaperRecord(
        source="", leaderboards=(found, Leaderboard(**listed.leaderboard._asdict()))
    )
    [(judged, _)] = run_trial(papers[:1], lambda *_: record, trial, None, 0)
    assert judged.leaderboards == (found,)
