import re
from dataclasses import replace

import pytest

from manifold_core.analysis.sweep import sweep
from manifold_core.analysis.sweep.diagnosis import diagnose
from manifold_core.cache import StageCache
from manifold_core.data.builtin import builtin
from manifold_core.pipeline import Settings, prepare

LLE, LPP = Settings("lle"), Settings("lpp")


def diagnosed(name, size, methods, ks=range(4, 41), noise=0.0):
    data = builtin(name, size, noise)
    if len(data.X) > size:
        data = replace(data, X=data.X[:size], labels=data.labels[:size])
    swept = sweep(prepare(data, cache=StageCache()), methods, ks)
    return swept, {k: diagnose(swept, place) for place, k in enumerate(swept.ks)}


def assert_suggestions_are_good(said):
    for one in said.values():
        named = [int(k) for k in re.findall(r"try k=(\d+)", one.sentence, re.IGNORECASE)]
        assert named == ([] if one.suggestion is None else [one.suggestion])
        if named:
            assert said[named[0]].fault is said[named[0]].suggestion is None
            assert "picture is good" in said[named[0]].sentence
        else:
            assert one.fault is None or "No k from" in one.sentence


@pytest.mark.parametrize("name", ["s-curve", "twin-peaks", "helix", "clusters", "cells", "wine"])
def test_a_k_that_it_suggests_is_one_that_it_calls_good(name):
    assert_suggestions_are_good(diagnosed(name, 200, [LLE])[1])


def test_two_methods_do_not_send_the_reader_back_and_forth():
    _, said = diagnosed("twin-peaks", 200, [LLE, Settings("eigenmaps")])
    assert any(one.suggestion for one in said.values())
    assert_suggestions_are_good(said)


def test_the_default_roll_gets_true_sentences_and_a_k_well_inside_its_good_range():
    swept, said = diagnosed("swiss-roll", 2000, [LLE, LPP], [*range(4, 34), 49])
    assert "LLE's picture lays distant parts of the data on each other" in said[49].sentence
    assert "LLE's picture bends the sheet out of shape" in said[33].sentence
    assert said[18].fault is said[22].fault is None
    assert "mean nothing in LLE. " in said[4].sentence
    assert "LPP's picture loses a direction of the data" in said[4].sentence
    assert not any("Recommend" in one.sentence for one in said.values())
    choice = swept.tracks[0].choice
    assert said[4].suggestion == said[49].suggestion == choice.k
    assert choice.good_range[0] + 2 <= choice.k <= choice.good_range[1] - 4
    assert not choice.movement.is_fault


def test_a_range_of_folded_pictures_suggests_none_of_them():
    _, said = diagnosed("swiss-roll", 2000, [LLE], [33, 49, 60])
    assert said[33].suggestion is None
    assert said[33].sentence.endswith("No k from 33 to 60 is good for LLE. Try fewer neighbours.")


def test_each_fault_is_named_and_the_suggested_k_unrolls_the_roll():
    swept, said = diagnosed("swiss-roll", 2000, [LLE], [3, 5, 9, 12, 14, 16, 49])
    assert said[3].fault == "pieces"
    assert f"in {swept.pieces[0]} pieces" in said[3].sentence
    assert said[49].fault == "jumps"
    assert f"{swept.jumps.count(49):,} red edges jump between folds" in said[49].sentence
    assert {one.fault for one in said.values()} >= {"groups", None}
    (suggested,) = {one.suggestion for one in said.values()} - {None}
    assert swept.tracks[0].frames[swept.ks.index(suggested)].scores.agreement > 0.85


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("swiss-roll", Settings(reg=0.1), "another regularisation"),
        ("closed-sphere", LLE, "closed or crumpled surface"),
        ("swiss-roll", LPP, "a method with free coordinates"),
        ("digits", LPP, "Spread"),
    ],
)
def test_it_says_when_no_k_helps_and_what_would(name, settings, words):
    _, said = diagnosed(name, 1000 if name == "swiss-roll" else 400, [settings], [8, 9, 12])
    for one in said.values():
        assert one.fault
        assert one.suggestion is None
        assert "No k from 8 to 12" in one.sentence
        assert words in one.sentence


def test_it_speaks_of_folds_only_on_a_sheet_and_only_of_the_methods_shown():
    swept, said = diagnosed("digits", 500, [LPP], [3, 4, 5, 12, 40])
    assert max(swept.groups) > 1
    assert swept.shape == "solid"
    assert not len(swept.jumps.pairs)
    assert not any(re.search("folds|LLE|closed groups", one.sentence) for one in said.values())
