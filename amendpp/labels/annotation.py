"""The annotation round trip: a sheet goes out to people, and their labels come back into the store."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from amendpp.criteria.outline import outline
from amendpp.errors import InputError
from amendpp.files import StrPath
from amendpp.labels.edits import find_edits
from amendpp.labels.verdicts import ANNOTATOR, CONSENSUS, Verdict, annotated, pair_key, save_verdict, stored_verdicts
from amendpp.records import History, values
from amendpp.records.assignments import read_assignments
from amendpp.records.writing import write_table
from amendpp.registry import Store

_COLUMNS = ("nct_id", "amended", "differences", "first_version", "final_version", "pair")


class Annotations(NamedTuple):
    """How many labels were read, and each trial on which the annotators still disagree, with every sheet's vote."""

    labels: int
    disagreements: dict[str, dict[str, bool]]


def export_sheet(output: StrPath, nct_ids: Collection[str] | None = None) -> int:
    """Write the edited trials, or those among `nct_ids`, with an empty `amended` column. Returns their number.

    The sheet shows what differs, but no labeller's verdict.
    """
    if Path(output).exists():
        raise InputError(f"{output} exists and may hold someone's labels; choose another name")

    def rows(store: Store) -> Iterator[dict[str, Any]]:
        for history in store.histories():
            if (nct_ids is None or history.nct_id in nct_ids) and history.edited:
                yield dict(zip(_COLUMNS, (history.nct_id, None, *_readable(history), pair_key(history)), strict=True))

    with Store() as store:
        store.require_trials()
        return write_table(rows(store), _COLUMNS, output)


def import_sheets(sheets: Sequence[StrPath], *, consensus: bool = False) -> Annotations:
    """Store the labels of each annotator's sheet, or with `consensus` those that settle their disagreements.

    A sheet is known by its path, so importing it again corrects its labels. If any sheet is bad, none is stored.
    """
    count = 0
    with Store() as store:
        with store.transaction():
            for sheet in sheets:
                method = CONSENSUS if consensus else f"{ANNOTATOR}{Path(sheet).resolve()}"
                if not (labels := read_assignments(sheet, "amended", _read_row)):
                    raise InputError(f"{sheet}: the amended column is empty; fill it with 1 or 0")
                if not consensus:  # a label that was cleared on the sheet is withdrawn
                    cleared = read_assignments(sheet, "amended", lambda cells: _read_row(cells) is None or None)
                    query = "DELETE FROM verdicts WHERE nct_id = ? AND method = ?"
                    store.db.executemany(query, [(nct_id, method) for nct_id in cleared])
                for nct_id, (amended, pair) in labels.items():
                    history = store.history(nct_id)
                    if not history or not history.seen:
                        raise InputError(f"{sheet}: {nct_id} is not in the store")
                    if pair and pair.lower() != pair_key(history):
                        raise InputError(f"{sheet}: the criteria of {nct_id} have changed since the sheet was exported")
                    save_verdict(store, history, method, Verdict(amended, "annotators"))
                count += len(labels)
        return Annotations(count, _disagreements(store))


def _read_row(cells: dict[str, Any]) -> tuple[bool, str | None] | None:
    amended = values.flag(cells.get("amended"))
    return None if amended is None else (amended, values.text(cells.get("pair")))


def _disagreements(store: Store) -> dict[str, dict[str, bool]]:
    found = {}
    query = "SELECT DISTINCT nct_id FROM verdicts WHERE method LIKE ? ORDER BY nct_id"
    for (nct_id,) in store.db.execute(query, (f"{ANNOTATOR}%",)):
        verdicts = stored_verdicts(store, history) if (history := store.history(nct_id)) else {}
        votes = {
            name.removeprefix(ANNOTATOR): bool(vote.amended)
            for name, vote in verdicts.items()
            if name.startswith(ANNOTATOR)
        }
        if votes and not annotated(verdicts):
            found[nct_id] = votes
    return found


def _readable(history: History) -> tuple[str, str, str]:
    differences = []
    for edit in find_edits(*history.texts):
        sides = ("Before", edit.old, edit.old_text), ("After", edit.new, edit.new_text)
        differences.append("\n".join(f"{when} ({side[0].section}): {text}" for when, side, text in sides if side))
    first, final = ("\n".join(entry.text for entry in outline(text)) for text in history.texts)
    return "\n\n".join(differences), first, final
