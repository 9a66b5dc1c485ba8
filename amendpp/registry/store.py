"""The store: every version of every trial that was harvested or imported, in one SQLite file."""

import datetime
import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Self

from amendpp.errors import InputError
from amendpp.files import StrPath, check_format, home
from amendpp.records import History, Version

FORMAT_VERSION = 1

# A version's key includes its text, so that a second copy that disagrees with the first never overwrites it.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS versions (
    nct_id TEXT NOT NULL,
    date TEXT NOT NULL,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (nct_id, date, number, digest)
);
CREATE TABLE IF NOT EXISTS verdicts (
    nct_id TEXT NOT NULL,
    pair TEXT NOT NULL,
    method TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (nct_id, pair, method)
);
CREATE TABLE IF NOT EXISTS responses (
    nct_id TEXT NOT NULL,
    name TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (nct_id, name)
);
CREATE TABLE IF NOT EXISTS splits (nct_id TEXT PRIMARY KEY, split TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_ADD = """
INSERT INTO versions VALUES (?, ?, ?, ?, ?)
ON CONFLICT DO UPDATE SET record = json_patch(excluded.record, record)
WHERE json_patch(excluded.record, record) != json_patch(record, record)
"""
_EMAIL = re.compile(r"[\w.+-]{1,64}@[A-Za-z][\w-]{0,62}(?:\.[A-Za-z]{2,24}){1,4}")
_SNAPSHOT = 10**9
"""The number of a version that has none. It sorts after the numbered versions of its day."""


def without_emails(text: str) -> str:
    """Whatever is stored may be published, and the registry's terms restrict the use of its email addresses."""
    return _EMAIL.sub("[email]", text) if "@" in text else text


def default_path() -> Path:
    """The store's file."""
    return home() / "store.sqlite"


class Store:
    """The store in `AMENDPP_HOME`, or at `path`. Use it in a `with` block."""

    def __init__(self, path: StrPath | None = None) -> None:
        self.path = Path(path or default_path())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        try:
            version = self.db.execute("PRAGMA user_version").fetchone()[0]
            check_format(f"the store {self.path}", version, FORMAT_VERSION)
            if not version:
                self.db.execute("PRAGMA journal_mode = WAL")
                self.db.executescript(_SCHEMA)
            self.db.execute("PRAGMA synchronous = NORMAL")
        except (sqlite3.DatabaseError, InputError) as error:
            self.db.close()
            raise error if isinstance(error, InputError) else InputError(f"the store {self.path}: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def __len__(self) -> int:
        return int(self.db.execute("SELECT count(DISTINCT nct_id) FROM versions").fetchone()[0])

    def require_trials(self) -> int:
        """The number of trials, which must not be 0."""
        if not (count := len(self)):
            raise InputError("the store is empty: run `amendpp harvest --limit 200` or `amendpp import FILE` first")
        return count

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the block's writes all or nothing. Transactions nest."""
        if self.db.in_transaction:
            yield
            return
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    def add(self, versions: Iterable[Version]) -> tuple[int, int]:
        """Add all of `versions` or, on an error, none. One that is already here only gains the fields it lacked.

        Returns:
            How many were given, and how many of those were new.
        """
        last = "SELECT coalesce(max(rowid), 0) FROM versions"
        given = 0
        with self.transaction():
            before = self.db.execute(last).fetchone()[0]
            for version in versions:
                self.db.execute(_ADD, _encode(version))
                given += 1
            return given, self.db.execute(last).fetchone()[0] - before

    def histories(self) -> Iterator[History]:
        """Stream every trial's history, in order of id."""
        return self._select("")

    def history(self, nct_id: str) -> History | None:
        """One trial's history."""
        return next(self._select("WHERE nct_id = ?", nct_id), None)

    def _select(self, where: str, *parameters: str) -> Iterator[History]:
        query = f"SELECT nct_id, record FROM versions {where} ORDER BY nct_id, date, number, rowid"
        for _, rows in groupby(self.db.execute(query, parameters), key=lambda row: row[0]):
            yield History.of([_decode(record) for _, record in rows])


def _encode(version: Version) -> tuple[str, str, int, str, str]:
    record = {name: value for name, value in version.to_row().items() if value is not None and value != ()}
    record |= {name: without_emails(value) for name, value in record.items() if isinstance(value, str) and "@" in value}
    record["date"] = version.date.isoformat()
    words = " ".join(record.get("eligibility_criteria", "").split())
    number = _SNAPSHOT if version.registry_version is None else version.registry_version
    digest = hashlib.blake2b(words.encode(errors="replace"), digest_size=8).hexdigest()
    return version.nct_id, record["date"], number, digest, json.dumps(record, separators=(",", ":"))


def _decode(text: str) -> Version:
    record = json.loads(text)
    record |= {name: tuple(value) for name, value in record.items() if isinstance(value, list)}
    record["date"] = datetime.date.fromisoformat(record["date"])
    return Version(**record)
