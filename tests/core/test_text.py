import gzip
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rored.text.normalize import fold, normalize, normalize_with_offsets, strip_diacritics
from rored.text.sentences import split_sentences
from rored.text.spans import Span
from rored.text.tokens import join_tokens, locate_tokens, token_indices, tokenize

AWKWARD = "asSt1 .,-'\"(şţșăÎ\u0326\u0327\u0306\u0302\u0301\n\t\r\u00a0\u202f\u200b\u00ad\ufeff\x00\u2126😀"
texts = st.text(AWKWARD, max_size=24) | st.text(max_size=24)
thorough = settings(max_examples=400)


@st.composite
def text_and_span(draw):
    text = draw(texts.filter(bool))
    start = draw(st.integers(0, len(text) - 1))
    return text, Span(start, draw(st.integers(start + 1, len(text))))


@pytest.mark.parametrize(
    ("given_text", "clean"),
    [
        ("Ştefan şi Ţara", "Ștefan și Țara"),
        ("Bras\u0326ov, Bras\u0327ov, Bra\u0306ila", "Brașov, Brașov, Brăila"),
        (" Ion\u202fCreangă\u00a0 \n s-a\tdus ", "Ion Creangă s-a dus"),
        ("\ufeffBucu\u00adrești\u200b", "București"),
        ("s\u00ad\u0326i", "și"),
        ("", ""),
    ],
)
def test_one_spelling(given_text, clean):
    assert normalize(given_text) == clean


@thorough
@given(texts)
def test_normal_text_is_plain_and_stays_as_it_is(text):
    clean = normalize(text)
    assert clean == normalize_with_offsets(text).text == normalize(clean)
    assert clean == " ".join(clean.split())
    assert not set(clean) & set("şţŞŢ\u200b\u00ad\ufeff\x00")


@thorough
@given(st.text(AWKWARD, max_size=24))
def test_romanian_text_becomes_nfc_however_it_was_composed(text):
    assert unicodedata.is_normalized("NFC", normalize(text))
    assert normalize(unicodedata.normalize("NFD", text)) == normalize(text)


@thorough
@given(texts)
def test_a_word_is_carried_to_the_given_text_and_back(text):
    normal = normalize_with_offsets(text)
    for word in locate_tokens(normal.text, normal.text.split()):
        there = normal.to_given(word)
        assert normalize(there.of(text)) == word.of(normal.text)
        assert normal.from_given(there) == word


@given(text_and_span())
def test_any_span_lands_inside_the_normal_text(case):
    text, span = case
    normal = normalize_with_offsets(text)
    start, end = normal.from_given(span)
    assert 0 <= start <= end <= len(normal.text)


def test_folding_drops_case_and_diacritics():
    assert fold("ȘTEFAN Ţară") == "stefan tara"
    assert strip_diacritics("Învățător") == "Invatator"


@pytest.mark.parametrize(
    "tokens",
    [
        "Ion Creangă s- a născut la Humulești .",
        "Într- o zi , dându -i 3,5 lei ( 12.000 ) ...",
        "Cluj-Napoca și S.U.A. , O'Neill",
    ],
)
def test_tokens_of_the_text_that_they_join_into(tokens):
    text, spans = join_tokens(tokens.split())
    assert [span.of(text) for span in spans] == tokens.split()
    assert tokenize(text) == spans


def test_joined_tokens_read_as_prose():
    words = ["El", "s-", "a", "numit", '"', "Ion", '"', " ", "(", "Iași", ")", "."]
    assert join_tokens(words)[0] == 'El s-a numit "Ion" (Iași).'


@thorough
@given(text_and_span())
def test_tokens_cover_all_but_space_and_never_cross_a_span(case):
    text, span = case
    tokens = tokenize(text, cut_at=[span])
    words = [token.of(text) for token in tokens]
    assert "".join(words) == "".join(text.split())
    assert locate_tokens(text, words) == tokens
    assert "".join(words[index] for index in token_indices(tokens, span)) == "".join(span.of(text).split())


@given(st.lists(texts, max_size=8))
def test_joined_tokens_keep_their_places(words):
    text, spans = join_tokens(words)
    assert [span.of(text) for span in spans] == [word.strip() for word in words]


@pytest.mark.parametrize("words", [["Ana", "mere"], ["are", "Ana"], ["Ana", "are", "pere"]])
def test_tokens_of_another_text_are_refused(words):
    with pytest.raises(ValueError, match="does not come next"):
        locate_tokens("Ana are mere", words)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dl. Pop stă pe str. Lungă nr. 5.", "Are 3 copii!", "„Unde?” a întrebat el."],
        ["I. L. Caragiale a murit în 1912.", "Trăia la Berlin."],
        ["A lucrat la NASA.", "Apoi s-a întors."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [span.of(text) for span in split_sentences(text)] == sentences


@thorough
@given(st.text('aA1. !?\n\r"-(…', max_size=40) | texts)
def test_sentences_hold_all_of_the_text_once(text):
    sentences = [span.of(text) for span in split_sentences(text)]
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


def test_spans_that_touch_do_not_overlap():
    assert Span(0, 3).overlaps(Span(2, 5))
    assert not Span(0, 3).overlaps(Span(3, 5))
    assert Span(0, 4).matches(Span(2, 4))
    assert not Span(0, 5).matches(Span(3, 5))


def test_tokens_agree_with_the_treebank(shared):
    right = found = wanted = 0
    with gzip.open(shared / "romanian/ro_rrt-ud-dev.conllu.gz", "rt", encoding="utf-8") as file:
        for block in file.read().strip().split("\n\n"):
            lines = block.split("\n")
            text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
            gold = set(locate_tokens(text, [line.split("\t")[1] for line in lines if not line.startswith("#")]))
            ours = set(tokenize(text))
            right, found, wanted = right + len(gold & ours), found + len(ours), wanted + len(gold)
    assert 2 * right / (found + wanted) > 0.99
