"""Scores, in percent. A tie never counts in the model's favour."""

import numpy as np

from dhgnn_cli.store import Scores


def accuracy(scores: np.ndarray, labels: np.ndarray) -> float:
    return 100 * float(np.mean(scores.argmax(1) == labels))


def macro_f1(scores: np.ndarray, labels: np.ndarray) -> float:
    """Over the classes that occur among the labels or the predictions."""
    predicted, classes = scores.argmax(1), scores.shape[1]
    hits = np.bincount(labels[predicted == labels], minlength=classes)
    mentions = np.bincount(labels, minlength=classes) + np.bincount(predicted, minlength=classes)
    return 100 * float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))


def auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """A tie is half a win. Without both kinds there is nothing to rank: 50."""
    if not len(positives) or not len(negatives):
        return 50.0
    positives, negatives = np.sort(positives), np.sort(negatives)
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return 50 * float(below.mean()) / len(negatives)


def _at_least(values: np.ndarray, bars: np.ndarray) -> np.ndarray:
    return len(values) - np.sort(values).searchsorted(bars, "left")


def ranking_scores(positives: np.ndarray, negatives: np.ndarray) -> Scores:
    """Each positive is ranked against all the negatives."""
    ahead, found = _at_least(negatives, positives), _at_least(positives, positives)
    return {
        "auc": auc(positives, negatives),
        "ap": 100 * float(np.mean(found / (found + ahead))),
        "mrr": 100 * float(np.mean(1 / (1 + ahead))),
        "hits@100": 100 * float(np.mean(ahead < 100)),
    }


def best_threshold(positives: np.ndarray, negatives: np.ndarray) -> float:
    """Halfway between two neighbouring scores, where the most pairs fall on the right side."""
    levels = np.unique(np.concatenate([positives, negatives])).astype(np.float64)
    cuts = np.concatenate([levels[:1] - 1, (levels[:-1] + levels[1:]) / 2])
    gains = _at_least(positives, cuts) - _at_least(negatives, cuts)
    best = np.flatnonzero(gains == gains.max())
    return float(cuts[best[len(best) // 2]])


def pair_accuracy(positives: np.ndarray, negatives: np.ndarray, threshold: float) -> float:
    bar = np.float64(threshold)
    right = np.count_nonzero(positives > bar) + np.count_nonzero(negatives <= bar)
    return 100 * right / (len(positives) + len(negatives))


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def cross_entropy(logits: np.ndarray, labels: np.ndarray) -> float:
    return -float(log_softmax(logits)[np.arange(len(labels)), labels].mean())


def best_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """What to divide the logits by for the lowest cross-entropy: a convex search in 1/T."""
    truth = logits[np.arange(len(labels)), labels].mean()
    # One imagined error keeps a small, perfect validation set from giving certainty.
    truth += (logits.mean() - truth) / (len(labels) + 1)
    low, high = 0.05, 20.0
    for _ in range(20):
        middle = (low * high) ** 0.5
        expected = (np.exp(log_softmax(logits / middle)) * logits).sum(1).mean()
        low, high = (middle, high) if expected > truth else (low, middle)
    return float(middle)
