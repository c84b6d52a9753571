"""The peer of the BM25 miner: bm25s and a Python loop, with the same filters. The tests compare the two as well."""

import math
from collections import Counter

import bm25s
from Stemmer import Stemmer

from rored.text.normalize import fold
from rored_builder.retrieval.recipe import Recipe
from rored_builder.retrieval.words import STOP_WORDS


def mine_plainly(
    texts: list[str], queries: list[str], positives: list[int], recipe: Recipe
) -> list[tuple[int, int, str]]:
    """The query, document and verdict of each chosen candidate. For one type, no reprints, one positive a query."""
    band, settings = recipe.bm25, recipe.negatives

    def tokenize(items: list[str]) -> list[list[str]]:
        options = {"token_pattern": r"[^\W_]+", "stopwords": list(STOP_WORDS), "stemmer": Stemmer("romanian")}
        return bm25s.tokenize([fold(item) for item in items], return_ids=False, show_progress=False, **options)

    documents = tokenize(texts)
    retriever = bm25s.BM25()
    retriever.index(documents, show_progress=False)
    counts = [Counter(document) for document in documents]
    frequency = Counter(term for document in counts for term in document)
    idf = {term: math.log1p((len(texts) - count + 0.5) / (count + 0.5)) for term, count in frequency.items()}
    vectors = []
    for document in counts:
        vector = {term: (1 + math.log(count)) * idf[term] for term, count in document.items()}
        norm = math.hypot(*vector.values())
        vectors.append({term: weight / norm for term, weight in vector.items()})

    def cosine(one: int, other: int) -> float:
        return sum(vectors[one][term] * vectors[other][term] for term in vectors[one].keys() & vectors[other].keys())

    asked = [sorted(idf.keys() & set(terms)) for terms in tokenize(queries)]
    found, scores = retriever.retrieve(asked, k=min(settings.candidates, len(texts)), show_progress=False)
    chosen = []
    for query, (terms, positive) in enumerate(zip(asked, positives, strict=True)):
        ranking = dict(zip(found[query].tolist(), scores[query].tolist(), strict=True))
        own = ranking.get(positive) or (retriever.get_scores(terms)[positive] if terms else 0)
        mass = sum(idf[term] for term in terms)
        commonest = max(sorted(frequency[term] for term in terms if frequency[term] > 1)[: band.rare_terms], default=0)
        rare = {term for term in terms if frequency[term] <= commonest}
        picked: list[int] = []
        for document, score in sorted(ranking.items(), key=lambda entry: (-entry[1], entry[0])):
            if not score or score < band.min_ratio * own:
                break
            held = [term for term in terms if term in counts[document]]
            if (
                document == positive
                or sum(idf[term] for term in held) < band.min_idf_share * mass
                or rare.isdisjoint(held)
            ):
                continue
            similarity = cosine(positive, document)
            if similarity >= settings.near_copy:
                continue
            if similarity >= settings.same_story:
                chosen.append((query, document, "same_story"))
            elif score <= band.max_ratio * own and len(picked) < settings.per_query:  # noqa: SIM102
                if all(cosine(document, other) < settings.near_copy for other in picked):
                    picked.append(document)
                    chosen.append((query, document, "negative"))
    return chosen
