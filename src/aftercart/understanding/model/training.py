"""Fitting the classifier. Imported only when the cache has no weights, since scikit-learn is slow to load."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from aftercart.encoders.encoder import Encoder
from aftercart.understanding.model.ngrams import ngrams

_EXAMPLE_WEIGHT = 30.0
"""Against the default penalty. Set this way because scikit-learn 1.10 renames the penalty's own parameter."""
_TYPICAL_COUNT = 300
_NOW_IN_SCOPE = 0.4
"""An out-of-scope example as like a plug-in's as this would teach the opposite, so it is left out."""


def train(own: Sequence[tuple[str, str]], added: Sequence[tuple[str, str]], encoder: Encoder | None) -> dict[str, Any]:
    """`added` are the plug-ins' examples: few, and often about what ours call out of scope."""
    texts, labels = [text for text, _ in (*own, *added)], np.array([label for _, label in (*own, *added)])
    vectorizer = TfidfVectorizer(analyzer=ngrams, min_df=2, dtype=np.float32)
    features = vectorizer.fit_transform(texts)
    size = features.shape[1]
    if encoder:
        features = sparse.hstack([features, encoder.embed(texts)], format="csr")
    weight = np.full(len(labels), _EXAMPLE_WEIGHT)
    if added:
        counts = Counter(label for _, label in added)
        weight[len(own) :] *= [max(1, _TYPICAL_COUNT / counts[label]) ** 0.5 for _, label in added]
        outside = np.flatnonzero(labels == "out_of_scope")
        likeness = (features[outside] @ features[len(own) :].T).max(axis=1).toarray().ravel() / (2 if encoder else 1)
        weight[outside[likeness >= _NOW_IN_SCOPE]] = 0
    model = LogisticRegression(max_iter=300).fit(features, labels, sample_weight=weight)
    weights = model.coef_.T.astype(np.float32)
    words = Counter(gram[2:] for text in texts for gram in ngrams(text) if gram.count(" ") == 1)
    return {
        "labels": model.classes_.astype(str),
        "ngrams": vectorizer.get_feature_names_out().astype(str),
        "idf": vectorizer.idf_.astype(np.float32),
        "ngram_weights": weights[:size],
        "encoder_weights": weights[size:],
        "bias": model.intercept_.astype(np.float32),
        "words": np.array(sorted(word for word, count in words.items() if count > 1)),
    }
