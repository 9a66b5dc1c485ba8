"""The registry's raw responses, kept compressed and without contact details, so that a new field needs no new crawl."""

import json
import zlib
from typing import Any

from amendpp.registry.store import Store, without_emails

_CONTACTS = frozenset(
    """centralContacts contacts overallOfficials pointOfContact investigatorFullName investigatorTitle oldNameTitle
    email phone phoneExt""".split()
)


def save_response(store: Store, nct_id: str, name: str, body: Any) -> Any:
    """Keep a response, and return it as it was kept."""
    body = _without_contacts(body)
    packed = zlib.compress(json.dumps(body, separators=(",", ":")).encode())
    store.db.execute("INSERT OR REPLACE INTO responses VALUES (?, ?, ?)", (nct_id, name, packed))
    return body


def load_response(store: Store, nct_id: str, name: str) -> Any:
    """A kept response: "current", "index" or a version's number. None if there is none."""
    row = store.db.execute("SELECT body FROM responses WHERE nct_id = ? AND name = ?", (nct_id, name)).fetchone()
    return json.loads(zlib.decompress(row[0])) if row else None


def _without_contacts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_contacts(item) for key, item in value.items() if key not in _CONTACTS}
    if isinstance(value, list):
        return [_without_contacts(item) for item in value]
    return without_emails(value) if isinstance(value, str) else value
