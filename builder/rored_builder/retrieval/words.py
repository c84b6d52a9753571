"""The words of many texts as arrays of numbers, and the Romanian rules that turn a word into a search term."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from Stemmer import Stemmer

from rored.text.normalize import fold

Array = NDArray[Any]

# Folded. Left out are those that fold into a word with a meaning, as "peste" and "pește" do.
STOP_WORDS = frozenset(
    """a acea aceasta aceea acei aceia acel acela acele acelea acest acesta aceste acestea acestei acesti acestia
    acestor acestui acolo acum adica ai aici al ale alt alta alte alti am anume apoi ar are as asa asta astfel asupra
    atat ati atunci au avea aveau avem avut ca cam cand care carei careia caror carora carui caruia cat cata cate
    cati catre ce cea ceea cei cel cele celor ceva chiar ci cind cine cit cu cui cum da daca dar de deci decat deja
    deoarece desi despre din dintr dintre doar drept dupa e ea ei el ele era erau este esti eu fara fel fi fie fiecare
    fiind foarte fost i iar ii il imi in inca insa intr intre isi iti l la le li lor lui m ma mai mea mei mele meu mi
    n ne ni nici niste noastra noi nostru nu numai o ori pana pe pentru poate pot prea prin printr printre s sa sai
    sale sau se si sint spre sub sunt suntem ta tale te ti toata toate tot toti tu un una unde unei unele unii unor
    unui unul v va vi voi vom vor""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Words:
    vocabulary: list[str]
    """Without case and diacritics."""
    ids: Array
    """The words of all texts in order, as places in the vocabulary."""
    lengths: Array

    @property
    def owners(self) -> Array:
        """The number of each word's text."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def split_words(texts: pa.Array) -> Words:
    """`words_of` for each text. Python sees each distinct run between spaces once; Arrow does the rest."""
    runs = pc.utf8_split_whitespace(texts)
    coded = runs.flatten().dictionary_encode()
    folded = fold("\n".join(coded.dictionary.to_pylist())).split("\n")
    inner = pa.array(map(_WORD.findall, folded), pa.list_(pa.string()), size=len(folded))
    distinct = inner.flatten().dictionary_encode()
    words = pa.ListArray.from_arrays(inner.offsets, distinct.indices).take(coded.indices)
    ends = words.offsets.to_numpy()[runs.offsets.to_numpy()]
    return Words(distinct.dictionary.to_pylist(), words.flatten().to_numpy(), np.diff(ends))


def terms_of(words: Sequence[str], stem: bool) -> list[str | None]:
    """The term of each folded word, or None for a stop word. Text with and without diacritics gives the same terms."""
    terms = Stemmer("romanian", 0).stemWords(words) if stem else words
    return [None if word in STOP_WORDS else term for word, term in zip(words, terms, strict=True)]
