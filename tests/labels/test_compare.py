import json
from itertools import permutations
from pathlib import Path

import pytest

from amendpp import compare
from amendpp.labels.judge import Judge, default_judge
from amendpp.labels.judge_training import train_judge
from amendpp.registry import import_files
from tests.support import DRAFT, FLATTENED, LAYOUTS, SECTIONS

TRUSTS_NOTHING = Judge({"modified": -30})


def listing(inclusion=(), exclusion=()):
    return LAYOUTS["markdown"]({"Inclusion:": ["Lives nearby", *inclusion], "Exclusion:": [*exclusion, "In prison"]})


def changes(old, new, **options):
    return [(change.kind, change.reason, change.direction) for change in compare(old, new, **options).changes]


@pytest.mark.parametrize(
    ("old", "new", "reason", "direction"),
    [
        ("Age at least 18 years", "Age ≥ 16 years", "threshold", "loosens"),
        ("Age 18 to 65 years", "Age 21-60 years", "threshold", "tightens"),
        ("Age 18 to 65 years", "Age 21 to 75 years", "threshold", None),
        ("ECOG 0-1", "ECOG 0-2", "threshold", "loosens"),
        ("Age > 18", "Age ≥ 18", "threshold", "loosens"),
        ("Hb ≥ 9 g/dL", "Hb ≤ 9 g/dL", "threshold", None),
        ("NYHA class III or IV", "NYHA class II, III or IV", "threshold", "loosens"),
        ("T-score of -2.5 or lower", "T-score of 2.5 or lower", "threshold", "loosens"),
        ("Platelets > 100 and cells > 1.5", "Platelets > 1.5 and cells > 100", "threshold", None),
        ("Surgery within 48 hours", "Surgery within 5 days", "time window", "loosens"),
        ("Non-healing wound within 28 days", "Non-healing wound within 14 days", "time window", "tightens"),
        ("Not pregnant and aged at least 18", "Not pregnant and aged at least 21", "threshold", None),
        ("Contact lens wear ≥ 6 months", "Contact lens wear ≥ 12 months", "time window", "tightens"),
        ("ANA ≥ 1:80", "ANA ≥ 1:160", "threshold", None),
        ("ECOG 0 or 2", "ECOG 0-2", "threshold", None),
        ("AST ≤ 2.5 and bilirubin ≤ 1.5", "Bilirubin ≤ 2.5 and AST ≤ 1.5", "threshold", None),
        ("HR+/HER2- cancer", "HR-/HER2+ cancer", "sign", None),
        ("Takes 10 mg/day", "Takes 10 mg/kg/day", "unit", None),
        ("Doesn't smoke cigars", "Does smoke cigars", "negation", None),
        ("Men aged 18 or older", "Women aged 18 or older", "entity", None),
        ("Raised AST level", "Raised ALT level", "entity", None),
        ("Dose of 10 mg daily", "Dose of 10 g daily", "unit", None),
        ("HER2+ breast cancer", "HER2- breast cancer", "sign", None),
        ("Prior surgery", "No prior surgery", "negation", None),
        ("Able to swallow", "Unable to swallow", "negation", None),
        ("Normal scan", "Abnormal scan", "negation", None),
        ("Fever and cough", "Fever or cough", "and/or", "loosens"),
        ("Breast cancer", "Metastatic breast cancer", "entity", "tightens"),
    ],
)
def test_what_is_never_cosmetic(old, new, reason, direction):
    assert changes(listing([old]), listing([new]), judge=TRUSTS_NOTHING) == [("modified", reason, direction)]
    opposite = {"loosens": "tightens", "tightens": "loosens"}.get(direction)
    assert changes(listing([], [old]), listing([], [new])) == [("modified", reason, opposite)]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("ANC greater than or equal to 1,500/mm3", "ANC ≥ 1500/mm^3", "rewording"),
        ("No more than two prior regimens", "≤ 2 previous regimens", "rewording"),
        ("Twenty-one years or older", ">= 21 years", "rewording"),
        ("ECOG 0, 1, or 2", "ECOG 0-2", "rewording"),
        ("Platelets > 100,000 for four (4) weeks", "Platelets > 100 000 for 4 weeks", "rewording"),
        ("Age 18-65", "Age between 18 and 65", "rewording"),
        ("Hemoglobin 9.0 g/dL or more", "Haemoglobin at least 9 g/dl", "rewording"),
        ("HER2+ tumour", "HER2-positive tumor", "rewording"),
        ("Surgery within 28 days", "Surgery within 4 weeks", "rewording"),
        ("Not able to swallow", "Unable to swallow", "rewording"),
        ("Asthma or COPD", "COPD or asthma", "rewording"),
        ("Pregnacy", "Pregnancy", "spelling"),
        ("Signed consent", "Signed consent.", "spelling"),
        ("BMI above 30", "Body mass index (BMI) > 30", "abbreviation"),
        ("CHF", "Congestive heart failure", "abbreviation"),
    ],
)
def test_what_is_always_cosmetic(old, new, reason):
    trusts_everything = Judge({"modified": 30, "added": 30, "removed": 30})
    assert changes(listing([old]), listing([new]), judge=trusts_everything) == [("cosmetic", reason, None)]
    assert not compare(listing([new]), listing([old]), judge=trusts_everything).amended


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use of warfarin", "Use of heparin"),
        ("Hypertension", "Hypotension"),
        ("Takes prednisone", "Takes prednisolone"),
        ("Hepatitis A", "Hepatitis B"),
        ("Stage IIIA disease", "Stage IIIB disease"),
        ("Known HIV infection", "Known HBV infection"),
    ],
)
def test_another_entity_is_no_typo(old, new):
    assert compare(listing([old]), listing([new])).modified


def test_a_negation_turns_a_window_round_among_the_inclusions():
    old, new = (f"No chemotherapy within {days} days" for days in (28, 14))
    assert changes(listing([old]), listing([new])) == [("modified", "time window", "loosens")]
    assert changes(listing([], [old]), listing([], [new])) == [("modified", "time window", None)]


def test_items_that_change_lists_have_moved():
    old, new = (
        f"- Cohort A:\n  - Age {first}\n- Cohort B:\n  - Age {second}"
        for first, second in permutations(("18-65", "12-17"))
    )
    assert changes(old, new) == [("modified", "moved", None)] * 2


def test_layout_is_never_a_change():
    for old, new in permutations([layout(SECTIONS) for layout in (LAYOUTS | FLATTENED).values()], 2):
        comparison = compare(old, new)
        assert (comparison.changes, comparison.confidence) == ([], 1)


def test_reordering_splits_and_merges():
    whole = "Adequate renal function. Willing to attend monthly clinic appointments."
    parts = ["Adequate renal function", "Willing to attend monthly clinic appointments"]
    assert changes(listing(parts), listing(parts[::-1])) == []
    assert (
        changes(listing([whole]), listing(parts))
        == changes(listing(parts), listing([whole]))
        == [("cosmetic", "layout", None)]
    )
    run_on = listing(["Weight above 50 kg and platelet count above 100 at screening"])
    assert changes(run_on, listing(["Weight above 50 kg", "Platelet count above 75 at screening"]))[0][:2] == (
        "modified",
        "threshold",
    )


def test_additions_removals_and_moves_with_offsets():
    old, new = (
        listing(["Smokes cigarettes daily", "Owns a telephone"]),
        listing([], ["Smokes cigarettes daily", "Liver cirrhosis", "None"]),
    )
    comparison = compare(old, new)
    assert sorted(changes(old, new), key=str) == [
        ("added", "criterion", "tightens"),
        ("cosmetic", "rewording", None),
        ("modified", "moved", None),
        ("removed", "criterion", "loosens"),
    ]
    assert comparison.amended and comparison.added and comparison.removed and comparison.modified
    for change in comparison.changes:
        assert change.old_text is None or old[change.old_start : change.old_end] == change.old_text
        assert change.new_text is None or new[change.new_start : change.new_end] == change.new_text


def test_many_alike_criteria_align_one_to_one():
    old, new = ([f"Marker{number} level below {limit} units" for number in range(300)] for limit in (5, 6))
    found = compare(listing(old), listing(new)).changes
    assert [(change.old_text, change.new_text) for change in found] == list(zip(old, new, strict=True))


def test_the_diff_command(run):
    Path("old.txt").write_text(DRAFT)
    Path("new.txt").write_text(DRAFT.replace("65", "75") + "\n- [red]Liver cirrhosis")
    status, out, _ = run("diff", "old.txt", "new.txt")
    assert status == 0
    assert "Age 18 to [-65-] {+75+} years" in out
    assert "{+[red]Liver cirrhosis+}" in out
    result = json.loads(run("diff", "old.txt", "new.txt", "--format", "json")[1])
    assert (result["amended"], result["removed"], result["changes"][0]["direction"]) == (True, False, "loosens")
    Path("new.txt").write_text("\n")
    assert run("diff", "old.txt", "new.txt") == (1, "", "error: new.txt: holds no criteria\n")


def test_the_judge_meets_its_targets_and_the_bundled_one_is_current(real_data):
    registry = real_data / "registry"
    import_files([registry / "histories.parquet", registry / "closed.parquet"])
    judge = train_judge(registry / "labels.csv", "judge.json")
    read, differ, settled = (
        judge.results[name] for name in ("edited, labelled by file:model", "texts differ", "texts differ, settled")
    )
    assert read["agree"] >= 0.90 * read["trials"]
    assert settled["trials"] >= 2 / 3 * differ["trials"]
    assert settled["agree"] >= 0.97 * settled["trials"]
    assert Judge.load("judge.json").weights == pytest.approx(default_judge().weights, abs=0.02), "run `make judge`"
