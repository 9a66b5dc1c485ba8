"""Fictional annotated criteria."""

import random
import re

_MARKED = re.compile(r"\[(\w+) ([^\[\]]+)\]")
_CONDITIONS = ("diabetes", "heart failure", "asthma", "active infection", "hypertension")


def write_brat(folder, name, marked, extra=""):
    """Write `marked`, in which "[Drug aspirin]" is a span, as a brat pair."""
    text, lines, position = "", [], 0
    for match in _MARKED.finditer(marked):
        text += marked[position : match.start()]
        lines.append(f"T{len(lines) + 1}\t{match[1]} {len(text)} {len(text) + len(match[2])}\t{match[2]}\n")
        text, position = text + match[2], match.end()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.txt").write_bytes((text + marked[position:]).encode())
    (folder / f"{name}.ann").write_bytes(("".join(lines) + extra).encode())
    return folder


def write_corpus(folder, trials=30, condition="Condition", first_id=90000000):
    """Trials whose time windows each hold a nested reference point."""
    chance = random.Random(0)
    for number in range(trials):
        window = f"within {chance.choice((3, 6, 12))} months of screening"
        marked = (
            f"[{condition} {chance.choice(_CONDITIONS)}] [Temporal {window}]\r\n"
            f"[Person Age] [Value {chance.choice((18, 65))} years or older]\r\n"
            f"History of [{condition} {chance.choice(_CONDITIONS)}]\r\n"
        )
        at = _MARKED.sub(r"\2", marked).index("screening")
        write_brat(folder, f"NCT{first_id + number}_inc", marked, f"T9\tReference_point {at} {at + 9}\tscreening\n")
    return folder
