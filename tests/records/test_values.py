import datetime

import pytest

from amendpp import InputError
from amendpp.records import Trial, values


@pytest.mark.parametrize(
    ("field", "spellings", "value"),
    [
        (
            "phases",
            ["Phase 2/3", "II-III", "PHASE2|PHASE3", ["PHASE3", "PHASE2"], "2b/3", "['PHASE2' 'PHASE3']"],
            ("PHASE2", "PHASE3"),
        ),
        ("phases", [2, 2.0, "phase ii", "Phase IIa"], ("PHASE2",)),
        ("phases", ["N/A", "Not Applicable", ["NA"]], ("NA",)),
        ("phases", ["Early Phase 1", "EARLY_PHASE1", 0], ("EARLY_PHASE1",)),
        ("phases", ["", None, [], float("nan")], ()),
        (
            "enrollment",
            [1200, 1200.0, "1,200", "1 200", "1.200", "1200.0", "1.2E+03", "about 1200", "1200 [Anticipated]"],
            1200,
        ),
        (
            "conditions",
            ["Asthma, mild|Gout", "Asthma, mild; Gout", '["Asthma, mild", "Gout"]'],
            ("Asthma, mild", "Gout"),
        ),
        ("sponsor_class", ["U.S. Fed", "FED"], "FED"),
        ("nct_id", [" nct01234567 ", "NCT 01234567"], "NCT01234567"),
    ],
)
def test_spellings(field, spellings, value):
    assert {getattr(Trial.from_row({field: spelled}), field) for spelled in spellings} == {value}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("phases", "late"),
        ("phases", "7"),
        ("enrollment", "-5"),
        ("enrollment", "#DIV/0!"),
        ("enrollment", "12.5"),
        ("enrollment", "10-20"),
        ("sponsor_class", "Acme"),
    ],
)
def test_bad_values_are_named(field, value):
    with pytest.raises(InputError, match=f"{field}: '{value}'"):
        Trial.from_row({field: value})


def test_typed_interventions_are_split():
    trial = Trial.from_row({"interventions": "DRUG: Velotinib|Device: Pump"})
    assert (trial.interventions, trial.intervention_types) == (("Velotinib", "Pump"), ("DRUG", "DEVICE"))


def test_dates():
    spellings = [
        "2021-03-25",
        "25/03/2021",
        "3/25/21",
        "25.03.2021",
        "March 25, 2021",
        "25-Mar-2021",
        "2021/3/25 10:00",
    ]
    assert {values.date(spelled) for spelled in spellings} == {datetime.date(2021, 3, 25)}
    with pytest.raises(InputError, match="day or month first"):
        values.date("01/02/2021")
    with pytest.raises(InputError, match="not a full date"):
        values.date("March 2021")
