"""`python -m benchmarks DATA [NAME...]`: print each benchmark's figures."""

import argparse
import os
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path

NAMES = ("startup", "interfaces", "scale", "compare", "bootstrap", "scoring", "training", "tagging")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder with registry/ and entities/")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
parser.add_argument("--device", default="cpu", help="where models run, such as cuda")
options = parser.parse_args()

if len(options.names) == 1:
    print(f"\n## {options.names[0]}: {platform.machine()}, {os.cpu_count()} cores, device {options.device}", flush=True)
    import_module(f"benchmarks.{options.names[0]}").run(options.data, options.device)
else:  # each in a process of its own, so that none inherits another's memory
    for name in options.names or NAMES:
        subprocess.run([sys.executable, "-m", "benchmarks", options.data, name, "--device", options.device], check=True)
