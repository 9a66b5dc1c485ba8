"""Fit the head of a frozen forecaster: the paper's grids, chosen by validation AUROC."""

import copy
import hashlib
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from amendpp.files import home, replacing
from amendpp.modeling.encoders import fast_precision, settings_of
from amendpp.modeling.sharding import is_main_process, processes, sharded
from amendpp.risk.frozen import FrozenForecaster, FrozenForecasterConfig, embed
from amendpp.risk.linear import LABELS

Embeddings = NDArray[np.float32]

_CS = (0.01, 0.1, 1, 10, 100)
_TREES, _DEPTHS = (100, 200, 300), (5, 10)
_BLOCK = 2048


def cached_embeddings(encoder: Any, texts: list[list[list[int]]], pad_id: int) -> Embeddings:
    """Embed the texts, in blocks that are kept under a hash of the weights and tokens, so that a run resumes."""
    weights = hashlib.sha256()
    for name, tensor in encoder.state_dict().items():
        if "pooler" not in name:  # unused, and new and random wherever a checkpoint lacks it
            weights.update(tensor.cpu().contiguous().numpy().data)
    device = processes().device
    encoder.to(device).eval()

    def compute(share: list[list[list[int]]]) -> Any:
        with torch.no_grad(), fast_precision(device):
            return embed(encoder, share, pad_id, device).cpu().numpy()

    blocks = []
    for start in range(0, len(texts), _BLOCK):
        key = weights.copy()
        key.update(str(texts[start : start + _BLOCK]).encode())
        path = home() / "embeddings" / f"{key.hexdigest()[:32]}.npy"
        cached = all(gather_object([path.exists()]))  # every process must take the same branch
        blocks.append(np.load(path) if cached else np.stack(list(sharded(compute, texts[start : start + _BLOCK]))))
        if not cached and is_main_process():
            with replacing(path) as scratch:
                np.save(scratch, blocks[-1])
    return np.concatenate(blocks)


def frozen_risks(scorer: Any, rows: Any) -> list[float]:
    """A frozen forecaster's risks for a split, by way of the cache that its other heads share."""
    embeddings = cached_embeddings(scorer.model.encoder, scorer.encode.read_split(rows), scorer.pad_id)
    logits = scorer.model.head(torch.from_numpy(embeddings).to(scorer.model.device))
    return list((logits * scorer.slope + scorer.intercept).sigmoid().tolist())


def fit_head(
    encoder: Any, kind: str, train: tuple[Embeddings, Any], validation: tuple[Embeddings, Any], *, seed: int
) -> tuple[FrozenForecaster, dict[str, Any]]:
    """The forecaster whose head does best on `validation`, and that head's settings."""
    candidates = _forests(*train, seed) if kind == "forest" else _regressions(*train)
    settings, best = max(
        candidates, key=lambda found: roc_auc_score(validation[1], found[1].predict_proba(validation[0])[:, 1])
    )
    trees = [estimator.tree_ for estimator in best.estimators_] if kind == "forest" else []
    config = FrozenForecasterConfig(
        encoder=settings_of(encoder),
        trees=len(trees),
        nodes=max((tree.node_count for tree in trees), default=0),
        depth=max((tree.max_depth for tree in trees), default=0),
        id2label=LABELS,
    )
    config.update({"amendpp": getattr(encoder.config, "amendpp", {})})  # the trials that pretraining saw
    model = FrozenForecaster(config)
    model.encoder.load_state_dict(encoder.state_dict())
    if kind != "forest":
        model.head.weight.copy_(torch.from_numpy(np.append(best.coef_[0], best.intercept_)))
    for number, tree in enumerate(trees):
        _store_tree(model.head, number, tree)
    return model.eval(), settings


def _regressions(embeddings: Embeddings, labels: Any) -> Iterator[tuple[dict[str, Any], Any]]:
    for c in _CS:
        yield {"C": c}, LogisticRegression(C=c, solver="newton-cholesky").fit(embeddings.astype(float), labels)


def _forests(embeddings: Embeddings, labels: Any, seed: int) -> Iterator[tuple[dict[str, Any], Any]]:
    """A forest's first trees are the smaller forest of the same seed, so each depth is grown once."""
    grown = {
        depth: RandomForestClassifier(max(_TREES), max_depth=depth, random_state=seed, n_jobs=-1).fit(
            embeddings, labels
        )
        for depth in _DEPTHS
    }
    for trees, depth in product(_TREES, _DEPTHS):
        forest = copy.copy(grown[depth])
        forest.estimators_, forest.n_estimators = forest.estimators_[:trees], trees
        yield {"n_estimators": trees, "max_depth": depth}, forest


def _store_tree(head: Any, number: int, tree: Any) -> None:
    nodes = np.arange(tree.node_count)
    branches = np.where(
        (tree.children_left < 0)[:, None], nodes[:, None], np.column_stack([tree.children_left, tree.children_right])
    )
    # scikit-learn compares fp32 features with fp64 thresholds. Rounding those down keeps every comparison.
    threshold = tree.threshold.astype(np.float32)
    threshold = np.where(threshold > tree.threshold, np.nextafter(threshold, np.float32(-np.inf)), threshold)
    parts = {
        "branches": branches,
        "feature": np.maximum(tree.feature, 0),
        "threshold": threshold,
        "share": tree.value[:, 0, 1].copy(),
    }
    for name, values in parts.items():
        getattr(head, name)[number, : len(nodes)] = torch.from_numpy(values)
