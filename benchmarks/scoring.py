"""An encoder forecaster beside a stock `text-classification` pipeline with the same weights."""

from functools import partial
from pathlib import Path

import numpy as np
from transformers import AutoModelForSequenceClassification, pipeline, set_seed

from amendpp import AmendmentClassifier
from amendpp.modeling.checkpoints import record
from amendpp.modeling.encoders import load_encoder
from benchmarks.timing import ENCODER, sample_texts, seconds


def run(data: Path, device: str) -> None:
    """Both read the raw text cut at 512 tokens, so that their risks can be compared. The head is untrained."""
    texts = sample_texts(data, 48 if device == "cpu" else 2048)
    set_seed(0)
    model, tokenizer = load_encoder(AutoModelForSequenceClassification, ENCODER)
    stock = pipeline("text-classification", model=model, tokenizer=tokenizer, device=device, truncation=True)
    expected = [result["score"] if result["label"] == "LABEL_1" else 1 - result["score"] for result in stock(texts)]
    sizes = (1, 4) if device == "cpu" else (8, 32, 128)
    rates = {size: len(texts) / seconds(partial(stock, texts, batch_size=size)) for size in sizes}
    print("stock, trials/s by batch size:", {size: round(rate, 1) for size, rate in rates.items()})

    record(model.config, trained_on=[], base_rate=0.5, reading={"fields": [], "max_length": 512, "paper": True})
    ours, results = AmendmentClassifier(model, tokenizer=tokenizer, device=device), []
    rate = len(texts) / seconds(lambda: results.extend(ours(texts, screen=False)))
    gap = np.abs(np.array([result["risk"] for result in results]) - expected).max()
    print(f"ours: {rate:.1f} trials/s, {rate / max(rates.values()):.2f}x, risks within {gap:.4f}")
