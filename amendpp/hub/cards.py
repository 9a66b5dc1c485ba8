"""Model and dataset cards, from Markdown templates that sit beside the code that fills them."""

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
