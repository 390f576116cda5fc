"""Fitting the classifier. Imported only when the cache has no weights, since scikit-learn is slow to load."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from aftercart.understanding.model.encoder import Encoder
from aftercart.understanding.model.ngrams import ngrams

_ENCODER_WEIGHT = 1.0
_REGULARISATION = 30


def train(examples: Sequence[tuple[str, str]], encoder: Encoder | None) -> dict[str, Any]:
    texts, labels = [text for text, _ in examples], [label for _, label in examples]
    vectorizer = TfidfVectorizer(analyzer=ngrams, min_df=2, dtype=np.float32)
    features = vectorizer.fit_transform(texts)
    size = features.shape[1]
    if encoder:
        features = sparse.hstack([features, encoder.embed(texts) * _ENCODER_WEIGHT], format="csr")
    model = LogisticRegression(C=_REGULARISATION, max_iter=300).fit(features, labels)
    weights = model.coef_.T.astype(np.float32)
    words = Counter(gram[2:] for text in texts for gram in ngrams(text) if gram.count(" ") == 1)
    return {
        "labels": model.classes_.astype(str),
        "ngrams": vectorizer.get_feature_names_out().astype(str),
        "idf": vectorizer.idf_.astype(np.float32),
        "ngram_weights": weights[:size],
        "encoder_weights": weights[size:] * _ENCODER_WEIGHT,
        "bias": model.intercept_.astype(np.float32),
        "words": np.array(sorted(word for word, count in words.items() if count > 1)),
    }
