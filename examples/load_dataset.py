"""Load the dataset: `python load_dataset.py [CONFIG]`. The fictional "demo" needs no build."""

import sys

from datasets import load_dataset

import amendpp

trials = load_dataset("amendpp", sys.argv[1] if len(sys.argv) > 1 else "demo", split="train")
amended = trials.filter(lambda trial: trial["label"] == 1)
print(f"{len(amended)} of {len(trials)} trials were amended. The first of them:")
for change in amendpp.compare(
    amended[0]["eligibility_criteria"], amended[0]["versions"][-1]["eligibility_criteria"]
).changes:
    print(f"  {change.kind}: {change.old_text} -> {change.new_text}")
