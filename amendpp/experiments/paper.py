"""The paper's Tables 3 to 5 and 7 to 10: the run behind each row, and the figures that the paper gives for it."""

from collections.abc import Sequence
from typing import NamedTuple

from amendpp.risk.reading import PAPER_FIELDS

BACKBONES = {
    "BERT": "google-bert/bert-base-cased",
    "Longformer": "allenai/longformer-base-4096",
    "BioBERT": "dmis-lab/biobert-base-cased-v1.1",
}
TITLES = {
    3: "Forecasters on AMEND",
    4: "Forecasters on AMEND_LLM",
    5: "Pretraining strategies",
    7: "Raw against denoised labels",
    8: "Input fields",
    9: "DeLong's test of CAMLM",
    10: "Backbones",
}


class Run(NamedTuple):
    """One forecaster to train. With no `objective`, the encoder is used as it comes."""

    encoder: str
    objective: str | None
    kind: str
    config: str = "amend_llm"
    fields: tuple[str, ...] = PAPER_FIELDS


class Row(NamedTuple):
    """A run, the run that it is tested against, and the paper's figures on its own data, as "AUROC AUPRC accuracy"."""

    name: str
    run: Run
    against: Run | None
    paper: str


_KINDS = {"logistic": "frozen + LR", "forest": "frozen + RF", "fine-tuned": "fine-tuned"}
# For each kind in turn: without CAMLM, and with it.
_TABLE_3 = "0.676 0.609 0.629|0.689 0.637 0.643|0.683 0.616 0.624|0.684 0.633 0.633|0.704 0.656 0.631|0.714 0.670 0.659"
_TABLE_4 = "0.681 0.610 0.633|0.691 0.632 0.639|0.676 0.603 0.617|0.686 0.628 0.633|0.687 0.621 0.619|0.697 0.634 0.644"
_TABLE_9 = {"amend": "p=0.00324|p=0.924|p=0.00123", "amend_llm": "p=0.0303|p=0.00487|p=0.00505"}
_TABLE_10 = {
    BACKBONES["BERT"]: "0.669 0.602 0.616|0.675 0.620 0.624|0.660 0.598 0.605|0.674 0.616 0.618",
    BACKBONES["Longformer"]: "0.670 0.611 0.622|0.674 0.618 0.626|0.666 0.602 0.597|0.673 0.627 0.619",
    BACKBONES["BioBERT"]: _TABLE_4,
}


def table_rows(number: int, encoder: str, backbones: Sequence[str]) -> list[Row]:
    """The rows of a table, with `encoder` in BioBERT's place and `backbones` in Table 10."""
    base = Run(encoder, None, "logistic")
    match number:
        case 3 | 4:
            return _pairs(encoder, "amend" if number == 3 else "amend_llm", _TABLE_3 if number == 3 else _TABLE_4)
        case 5:
            return [
                Row("No pretraining", base, None, "0.681 0.610 0.633"),
                Row("MLM", base._replace(objective="mlm"), base, "0.687 0.618 0.635"),
                Row("Span MLM", base._replace(objective="span-mlm"), base, "0.688 0.628 0.636"),
                Row("CAMLM", base._replace(objective="camlm"), base, "0.691 0.632 0.639"),
            ]
        case 7:
            raw = base._replace(config="amend")
            return [Row("Raw labels", raw, None, "0.672 0.606"), Row("Denoised labels", base, raw, "0.681 0.610")]
        case 8:
            figures = "0.675 0.607 0.630|0.676 0.609 0.630|0.680 0.606 0.633|0.681 0.610 0.633".split("|")
            runs = [base._replace(fields=PAPER_FIELDS[:count]) for count in range(4)]
            return [
                Row(", ".join(["Criteria", *run.fields]), run, runs[0] if run.fields else None, paper)
                for run, paper in zip(runs, figures, strict=True)
            ]
        case 9:
            return [
                row._replace(name=f"{row.name}, {config}", paper=paper)
                for config, figures in _TABLE_9.items()
                for row, paper in zip(_pairs(encoder, config, "")[1::2], figures.split("|"), strict=True)
            ]
    return [
        row._replace(name=f"{name}: {row.name}")
        for name in backbones
        for row in _pairs(name, "amend_llm", _TABLE_10.get(name, ""))[:4]
    ]


def _pairs(encoder: str, config: str, figures: str) -> list[Row]:
    paper = iter(figures.split("|"))
    rows = []
    for kind, name in _KINDS.items():
        plain = Run(encoder, None, kind, config)
        rows.append(Row(f"No pretraining, {name}", plain, None, next(paper, "")))
        rows.append(Row(f"CAMLM, {name}", plain._replace(objective="camlm"), plain, next(paper, "")))
    return rows
