from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rored.hashing import assign_split, digest, fraction, sentence_key

SHARES = {"train": 0.8, "test": 0.2}


def test_hashes_never_change():
    """Published ids and splits rest on them."""
    assert sentence_key("Ana are mere.") == "ff55abc1418fd917"
    assert [assign_split(str(group), SHARES, 0) for group in range(12)].index("test") == 0


def test_parts_do_not_run_together():
    assert digest("ab", "c") != digest("a", "bc")
    assert len(digest("\ud800", length=8)) == 8


def test_a_sentence_is_the_same_however_it_is_written():
    assert sentence_key("Ştefan s-a dus la Iaşi.") == sentence_key(" STEFAN s- a dus la  Ias\u0326i")
    assert sentence_key("Născut în 1850.") != sentence_key("Născut în 1851.")


@given(st.text(), st.integers())
def test_a_fraction_is_below_one(group, seed):
    assert 0 <= fraction(seed, group) < 1


def test_splits_have_their_shares_and_follow_the_seed():
    first, second = ([assign_split(str(group), SHARES, seed) for group in range(5000)] for seed in (0, 1))
    assert Counter(first)["test"] / 5000 == pytest.approx(0.2, abs=0.02)
    assert Counter(zip(first, second, strict=True))["test", "test"] / 5000 == pytest.approx(0.04, abs=0.01)


@given(st.text(), st.floats(0, 1), st.floats(0, 1))
def test_a_larger_test_share_keeps_the_test_rows(group, one, other):
    sides = [assign_split(group, {"train": 1 - share, "test": share}, 0) for share in sorted((one, other))]
    assert sides != ["test", "train"]
