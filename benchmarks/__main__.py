"""`python -m benchmarks COHORT [NAME...]`: print each benchmark's figures."""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

# A child process inherits its parent's peak memory, so "scale" runs before any model is loaded.
NAMES = ("scale", "predict", "compare", "scoring", "training")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cohort", type=Path, help="the folder with histories.parquet and singles.parquet")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
parser.add_argument("--device", default="cpu", help="where models run, such as cuda")
options = parser.parse_args()

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, device {options.device}")
for name in options.names or NAMES:
    print(f"\n## {name}", flush=True)
    import_module(f"benchmarks.{name}").run(options.cohort, options.device)
