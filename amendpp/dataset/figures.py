"""The paper's Figures 2 and 3: amendment rates by phase and by status."""

from pathlib import Path

from amendpp.dataset.summary import Summary


def draw_rates(summary: Summary, config: str, path: Path) -> None:
    """One PNG with both panels. The dashed line is the rate over all trials."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(11, 4), layout="constrained")
    figure.suptitle(f"Amendment rates in {config}")
    for axes, dimension in zip(figure.subplots(1, 2), ("phase", "status"), strict=True):
        rates = summary.rates(config, dimension)
        names = [f"{_title(name)} ({trials:,})" for name, trials, _ in rates]
        axes.barh(names, [rate for *_, rate in rates], color="#4477aa")
        overall = sum(trials * rate for _, trials, rate in rates) / sum(trials for _, trials, _ in rates)
        axes.axvline(overall, color="black", linestyle="--", linewidth=1)
        axes.set_title("By phase (trials)" if dimension == "phase" else "By last seen status (trials)")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110, format="png")


def _title(code: str) -> str:
    spelled = code.replace("/PHASE", "/").replace("PHASE", "PHASE ").replace("_", " ")
    return "Not applicable" if code == "NA" else spelled.capitalize()
