from itertools import pairwise, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rored.extraction.tags import decode_tags, encode_tags


def valid(path):
    return all(tag == 0 or tag % 2 or before in (tag, tag - 1) for before, tag in pairwise((0, *path)))


@given(st.integers(0, 2**32 - 1), st.integers(1, 4))
def test_decoding_finds_the_best_valid_path(seed, length):
    scores = np.log(np.random.default_rng(seed).dirichlet(np.ones(5), length))
    best = max(filter(valid, product(range(5), repeat=length)), key=lambda path: scores[range(length), path].sum())
    found = [(each.words, each.type) for each in decode_tags(scores)]
    assert tuple(encode_tags(length, found)) == best
