"""Cold starts beside a bare `from transformers import pipeline`."""

import tempfile
from pathlib import Path

from benchmarks.timing import python

DRAFT = Path(__file__).parent.parent / "examples" / "draft_protocol.txt"


def run(data: Path, device: str) -> None:
    """The fastest of five runs of each, taken in turn."""
    with tempfile.TemporaryDirectory() as folder:
        later = Path(folder, "later.txt")
        later.write_text(DRAFT.read_text(encoding="utf-8").replace("75", "80"), encoding="utf-8")
        commands = {
            "from transformers import pipeline": ["-c", "from transformers import pipeline"],
            "amendpp predict": ["-m", "amendpp", "predict", DRAFT],
            "amendpp predict --html": ["-m", "amendpp", "predict", DRAFT, "--html", Path(folder, "report.html")],
            "amendpp entities tag": ["-m", "amendpp", "entities", "tag", DRAFT],
            "amendpp diff": ["-m", "amendpp", "diff", DRAFT, later],
        }
        rounds = [[python(*arguments, home=folder) for arguments in commands.values()] for _ in range(5)]
    fastest = [min(runs) for runs in zip(*rounds, strict=True)]
    for name, own in zip(commands, fastest, strict=True):
        print(
            f"{name}: {own.seconds:.2f} s, {own.seconds / fastest[0].seconds:.2f} of the import, {own.megabytes:.0f} MB"
        )
