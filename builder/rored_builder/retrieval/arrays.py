"""Whole-array steps on rows that are sorted by their owner, such as candidates by their query."""

import numpy as np
from scipy.sparse import coo_matrix, csr_matrix
from scipy.sparse.csgraph import connected_components

from rored_builder.retrieval.words import Array

_COPIED_VALUES = 2**22


def places(owners: Array) -> Array:
    """Each row's place among its owner's rows, from 0."""
    numbers = np.arange(len(owners))
    return numbers - np.maximum.accumulate(np.where(firsts(owners), numbers, 0))


def firsts(owners: Array) -> Array:
    """Whether each row is its owner's first."""
    first = np.ones(len(owners), bool)
    first[1:] = owners[1:] != owners[:-1]
    return first


def row_products(matrix: csr_matrix, left: Array, right: Array) -> Array:
    """The dot product of each pair of rows, in bounded memory."""
    sizes = np.diff(matrix.indptr)
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes[left] + sizes[right]) // _COPIED_VALUES)) + 1
    pairs = zip(np.split(left, cuts), np.split(right, cuts), strict=True)
    return np.concatenate([matrix[one].multiply(matrix[other]).sum(axis=1).A1 for one, other in pairs])


def linked_groups(count: int, left: Array, right: Array) -> Array:
    """A group number for each of `count` items, the same for those that a chain of pairs links."""
    links = coo_matrix((np.ones(len(left), bool), (left, right)), shape=(count, count))
    return connected_components(links, directed=False)[1]
