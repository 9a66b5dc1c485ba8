"""Model and dataset cards, from Markdown templates that sit beside the code that fills them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import CardData
from jinja2 import Environment, StrictUndefined

from amendpp import __version__

_JINJA = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
_JINJA.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format}


def render_card(template: Path, metadata: dict[str, Any], **facts: Any) -> str:
    """A card with `metadata` as its YAML header, and `template` filled with `facts` as its text."""
    body = _JINJA.from_string(template.read_text(encoding="utf-8")).render(version=__version__, **facts)
    return f"---\n{CardData(**metadata).to_yaml()}\n---\n\n{body}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table, with a line break after its last row."""
    lines = (" | ".join(cell.replace("|", r"\|") for cell in cells) for cells in (header, ["---"] * len(header), *rows))
    return "".join(f"| {line} |\n" for line in lines)
