"""The evidence that a shortlisted passage answers the question. weights.toml says how much each piece counts."""

from dataclasses import dataclass

import numpy as np

from aftercart.encoders.encoder import Vectors
from aftercart.knowledge.analysis import Analysis
from aftercart.knowledge.index import Index, Query
from aftercart.knowledge.subjects import Subjects
from aftercart.knowledge.terms import CONTENT, goods

Evidence = dict[str, float]

_UNRELATED_WORDS = 0.6


@dataclass(frozen=True)
class Candidate:
    entry: Analysis
    evidence: Evidence


def candidates(query: Query, index: Index, subjects: Subjects) -> list[Candidate]:
    shortlist = index.shortlist(query)
    found = []
    for row in shortlist.rows:
        entry = index.entries[row]
        document = entry.passage.statement is None
        evidence = {
            "base": 1.0,
            "document": float(document),
            "same_language": float(document and entry.passage.language == query.language),
            "bm25": float(shortlist.bm25[row]) * document,
            **_meaning(query, entry),
            **_subject(query, entry, subjects),
            **_wording(query, entry, index, subjects, shortlist.importance),
        }
        found.append(Candidate(entry, evidence))
    return found


def _meaning(query: Query, entry: Analysis) -> Evidence:
    whole, _heading, *sentences = map(float, entry.vectors.astype(np.float32) @ query.vector)
    return {
        "meaning": whole,
        "sentence_meaning": max(sentences),
    }


def _subject(query: Query, entry: Analysis, subjects: Subjects) -> Evidence:
    wide = query.subjects * subjects.open_ended
    narrow = query.subjects - wide
    shared, elsewhere = float((narrow * entry.subjects).max()), float((narrow * (1 - entry.subjects)).max())
    # A passage on a subject that the samples lack says little by disagreeing with them.
    known = float(entry.subjects.max())
    lengths = np.linalg.norm(query.subjects) * np.linalg.norm(entry.subjects)
    return {
        "subject": shared**0.5,
        "statement_subject": shared if entry.passage.statement else 0,
        "wide_subject": float((wide * entry.subjects).max()) ** 0.5,
        "has_subject": float((entry.subjects * ~subjects.open_ended).max()),
        "has_wide_subject": float((entry.subjects * subjects.open_ended).max()),
        "other_subject": elsewhere,
        "rival_subject": elsewhere * known,
        "other_wide_subject": float((wide * (1 - entry.subjects)).max()),
        "subject_profile": float(query.subjects @ entry.subjects / (lengths + 0.02)),
        "any_subject": float(query.subjects.max()),
    }


def _wording(query: Query, entry: Analysis, index: Index, subjects: Subjects, importance: Vectors) -> Evidence:
    """Late interaction by word: each term of the question is matched with the nearest in the passage."""
    keys = [term.key for term in query.terms]
    weights = np.array([term.weight for term in query.terms])
    own = {term.key for term in entry.terms}
    alike = (query.word_vectors @ index.word_vectors(entry.terms).T).max(axis=1, initial=_UNRELATED_WORDS)
    covered = np.maximum([key in own for key in keys], (alike - _UNRELATED_WORDS) / (1 - _UNRELATED_WORDS))
    subject = int(entry.subjects.argmax())
    usual = subjects.vocabulary[subject]
    explained = np.maximum(covered, np.array([key in usual for key in keys]) * entry.subjects[subject])
    named = {term.key: term.weight for term in entry.heading if term.weight >= CONTENT}
    asked = sum(weight for key, weight in named.items() if key in keys) / sum(named.values()) if named else 0
    share = float(importance @ covered) if entry.passage.statement is None else 0
    specific = 1 - float((entry.subjects * ~subjects.open_ended).max())
    # A passage headed by a product answers only about that product.
    products = goods().intersection(keys)
    unasked = not goods().isdisjoint(named) and products.isdisjoint(own)
    return {
        "words_matched": float(np.log1p(weights @ covered)),
        "all_matched": share**3,
        "share_explained": float(importance @ explained),
        "strange_to_specific": specific * float(importance @ (1 - explained)),
        "heading_asked": asked * specific,
        "product_unasked": float(unasked),
        "other_product": float(unasked and bool(products)),
    }
