"""The default forecaster beside a stock bert-base `text-classification` pipeline."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from transformers import pipeline

import amendpp
from amendpp.criteria.screening import is_placeholder
from benchmarks.timing import ENCODER, sample_texts, seconds


def run(cohort: Path, device: str) -> None:
    """Trials a second through the pipeline and the command."""
    texts = [text for text in sample_texts(cohort, 65) if not is_placeholder(text.strip())][:64]
    stock = pipeline("text-classification", model=ENCODER, device=device, truncation=True)
    stock(texts[:2])
    rates = {size: len(texts) / seconds(partial(stock, texts, batch_size=size)) for size in (1, 8)}
    best = max(rates.values())
    print("stock, trials/s by batch size:", {size: round(rate, 1) for size, rate in rates.items()})

    ours = amendpp.AmendmentClassifier(device=device)
    for name, work in {"one list": lambda: ours(texts), "one call each": lambda: [*map(ours, texts)]}.items():
        rate = len(texts) / seconds(work, repeats=3)
        print(f"pipeline, the same {len(texts)} trials, {name}: {rate:,.0f} trials/s, {rate / best:.0f}x")

    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.txt")
        draft.write_text(texts[0], encoding="utf-8")
        commands = {
            "bare import of transformers.pipeline": ["-c", "from transformers import pipeline"],
            "amendpp predict, one file": ["-m", "amendpp", "predict", draft],
            "amendpp predict, singles.parquet": [
                "-m",
                "amendpp",
                "predict",
                cohort / "singles.parquet",
                "--format=csv",
            ],
        }
        for name, arguments in commands.items():
            work = partial(subprocess.run, [sys.executable, *arguments], capture_output=True)
            print(f"{name}: {seconds(work, repeats=1 if 'singles' in name else 3):.1f} s")
