"""Which split a trial belongs to."""

import hashlib


def hashed_split(nct_id: str) -> str:
    """A split that depends on the id alone: 80% train, 10% validation and 10% test."""
    tenth = int.from_bytes(hashlib.sha256(nct_id.encode()).digest()[:8]) % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"
