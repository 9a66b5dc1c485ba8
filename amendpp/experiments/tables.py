"""The results of `reproduce` as Markdown, JSON and plots, beside the paper's figures."""

import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from amendpp.evaluation.metrics import NAMES, Estimate
from amendpp.files import replacing
from amendpp.hub.cards import markdown_table

_METRICS = ("auroc", "banded_auroc", "auprc", "accuracy")
_INTRODUCTION = """# The paper's tables

Brackets hold 95% intervals from 1,000 bootstrap resamples of the test split. p is from DeLong's test of the AUROC,
against the row that it varies. The last column is the paper's own AUROC, AUPRC and accuracy on its own data, which
has other trials and another share of amendments: compare the differences between rows, not the levels.
"""


def write_tables(results: dict[int, dict[str, Any]], folder: Path) -> None:
    """Write `tables.md`, `tables.json` and `table-N.png`. Other tables that are already there are kept."""
    earlier = json.loads((folder / "tables.json").read_bytes()) if (folder / "tables.json").exists() else {}
    results = dict(sorted(({int(number): table for number, table in earlier.items()} | results).items()))
    for number, table in results.items():
        with replacing(folder / f"table-{number}.png") as scratch:
            _plot(table).savefig(scratch, dpi=100)
    page = "\n".join([_INTRODUCTION, *(_markdown(number, table) for number, table in results.items())])
    for name, text in {"tables.json": json.dumps(results, indent=1) + "\n", "tables.md": page}.items():
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8")


def _markdown(number: int, table: dict[str, Any]) -> str:
    metrics = [name for name in (*_METRICS, *["f1"] * (number == 8)) if name in table["rows"][0]["metrics"]]
    grid = []
    for row in table["rows"]:
        figures = [str(Estimate(**row["metrics"][name])) for name in metrics]
        grid.append(
            [row["name"], *figures, "" if row["p"] is None else f"{row['p']:.2g}", row["paper"].replace(" ", " / ")]
        )
    cohort = ", ".join(f"{count:,} {split}" for split, count in table["cohort"].items())
    sources = "; ".join(
        f"{name}: " + ", ".join(f"{count:,} `{source}`" for source, count in counts.items())
        for name, counts in table["label_sources"].items()
    )
    return "\n".join(
        [
            f"## Table {number}: {table['title']}\n",
            markdown_table(["Model", *(NAMES[name] for name in metrics), "p", "The paper's"], grid),
            f"- Cohort: {cohort} trials.",
            f"- Backbone: {', '.join(table['backbones'])}.",
            f"- Labels: {sources}.",
            f"- Deviations: {'; '.join(_deviations(table['scale']))}.",
            f"\n![AUROC of each row of Table {number}](table-{number}.png)\n",
        ]
    )


def _deviations(scale: dict[str, Any]) -> list[str]:
    length = f"{scale['max_length']} tokens" if scale["max_length"] else "the model's limit"
    ours = not scale["paper"]
    stated = {
        "the cohort, backbone and labels above": True,
        "parsed criteria, and spans that ignore moved criteria": ours,
        f"texts read whole, in windows of {length}": ours and not scale["truncate"],
        f"texts cut at {length}": scale["max_length"] and (scale["truncate"] or not ours),
        "risks calibrated to a trial's life": ours,
        "no attention dropout": ours and scale["device"] == "cpu",
        f"pretraining epochs {scale['pretrain_epochs']:g}, not 3": scale["pretrain_epochs"] != 3,
        f"fine-tuning epochs {scale['epochs']:g}, not 10": scale["epochs"] != 10,
        f"learning rates {scale['pretrain_learning_rate']:g} and {scale['learning_rate']:g} and batches of"
        f" {scale['batch_size']}, which the paper does not state": True,
    }
    return [deviation for deviation, applies in stated.items() if applies]


def _plot(table: dict[str, Any]) -> Figure:
    rows = table["rows"]
    figure = Figure(figsize=(7, 1.4 + 0.35 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for position, row in enumerate(rows):
        value, low, high, _ = row["metrics"]["auroc"].values()
        axes.plot([low, high], [position] * 2, color="#4477aa")
        axes.plot(value, position, "o", color="#4477aa", label="This run, with its 95% interval" * (not position))
        if row["paper"][:1].isdigit():
            axes.plot(
                float(row["paper"].split()[0]),
                position,
                "x",
                color="gray",
                label="The paper, on its data" * (not position),
            )
    axes.set_yticks(range(len(rows)), [row["name"] for row in rows])
    axes.set(xlabel="AUROC", title=table["title"], ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
