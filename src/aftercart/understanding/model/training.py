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


def train(examples: Sequence[tuple[str, str]], encoder: Encoder | None) -> dict[str, Any]:
    texts, labels = [text for text, _ in examples], [label for _, label in examples]
    vectorizer = TfidfVectorizer(analyzer=ngrams, min_df=2, dtype=np.float32)
    features = vectorizer.fit_transform(texts)
    size = features.shape[1]
    if encoder:
        features = sparse.hstack([features, encoder.embed(texts)], format="csr")
    model = LogisticRegression(max_iter=300).fit(features, labels, sample_weight=np.full(len(labels), _EXAMPLE_WEIGHT))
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
