import math

import numpy as np
import pytest
from datasets import load_dataset
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from amendpp.evaluation.ranking import score_criteria
from amendpp.records import Trial
from amendpp.risk.evidence import comparable, gather_evidence
from amendpp.risk.fates import Fates, fate_of
from amendpp.risk.kinds import field_of, kind_of
from amendpp.risk.linear import CRITERION, METADATA
from amendpp.risk.precedents import Precedents
from tests.support import DRAFT


def test_each_criterion_has_a_fate():
    later = "Inclusion criteria:\n- Age 18 to 75 years\nExclusion criteria:\n- pregnancy.\n- Active hepatitis"
    row = {"eligibility_criteria": DRAFT, "label": 1, "versions": [{"eligibility_criteria": later}]}
    fates = Fates.of(row)
    assert ([*map(fate_of, fates.changes)], fates.added) == (["loosened", "dropped", "kept"], True)
    assert Fates.of(row | {"label": 0})[1:] == ([None] * 3, False)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Age 18 to 65 years", "age limit"),
        ("Men and women 40 years or older", "age limit"),
        ("Chemotherapy within 28 days", "washout window"),
        ("Creatinine clearance ≥ 50 mL/min", "organ function"),
        ("EGFR exon 19 deletion", "other"),
        ("eGFR < 30", "organ function"),
        ("Between 18 and 65 years", "age limit"),
        ("ECOG 0 or 1", "performance status"),
        ("HbA1c > 7.5%", "measured threshold"),
        ("Stage 3 disease", "medical history"),
        ("Lives nearby", "other"),
    ],
)
def test_kinds(text, kind):
    assert kind_of(text) == kind


def test_fields():
    named = {
        "Melanoma": "oncology",
        "NSCLC": "oncology",
        "Heartburn": "other",
        "Glaucoma": "other",
        "COVID-19": "infectious disease",
    }
    assert {name: field_of(Trial(conditions=(name,))) for name in named} == named
    assert field_of(Trial(brief_title="Draft 3")) is None


def test_reasons_add_up_to_the_scores(classifier):
    draft = {"eligibility_criteria": DRAFT + "\n- Surgery within 28 days", "phases": 2, "conditions": "Lung cancer"}
    result, bias = classifier(draft, explain=True), classifier.model.bias

    def rest(chance, reasons):
        return math.log(chance / (1 - chance)) - sum(math.log(reason["odds"]) for reason in reasons)

    assert rest(result["risk"], result["reasons"]) == pytest.approx(bias[METADATA].item(), abs=1e-4)
    # The list's length adds the same to every criterion, and is given as no reason.
    rests = [rest(own["risk"] / result["risk"], own["reasons"]) for own in result["criteria"]]
    assert np.ptp(rests) < 1e-4
    assert rests[0] == pytest.approx(bias[CRITERION].item(), abs=1.5)
    assert {word for own in result["criteria"][0]["reasons"] for word in own["words"]} <= {"age", "18", "65", "years"}


def test_comparable_trials_widen_while_they_are_few():
    groups = {
        "2|oncology|INDUSTRY": [4, 3, 2013, 2014],
        "2|oncology|NIH": [36, 9, 2010, 2012],
        "3||": [9, 0, 2020, 2020],
    }
    trial = Trial(phases=("PHASE2",), conditions=("Lymphoma",), sponsor_class="INDUSTRY")
    narrow, wide = comparable({"groups": groups}, trial)
    assert (narrow["group"], narrow["trials"], narrow["few"]) == (
        "phase 2 oncology trials sponsored by industry",
        4,
        True,
    )
    assert (wide["group"], wide["rate"], wide["years"], wide["few"]) == (
        "phase 2 oncology trials",
        0.3,
        [2010, 2014],
        False,
    )
    assert wide["interval"] == pytest.approx(binomtest(12, 40).proportion_ci(method="wilson"), abs=1e-4)
    none, everything = comparable({"groups": groups}, Trial(phases=("PHASE4",)))
    assert (none["rate"], everything["group"], everything["trials"]) == (None, "all trials", 49)


def test_evidence_counts_every_criterion_and_only_the_long_followed_trials():
    rows = load_dataset("amendpp", "demo", split="train")
    evidence = gather_evidence(rows, [at < 5 for at in range(len(rows))])
    edited = [own for row in rows for own in Fates.of(row).edited]
    assert sum(sum(counts.values()) for counts in evidence["kinds"].values()) == len(edited)
    assert sum(counts["kept"] for counts in evidence["kinds"].values()) == edited.count(False)
    assert np.sum([group[:2] for group in evidence["groups"].values()], axis=0).tolist() == [5, sum(rows["label"][:5])]


def test_precedents_are_never_from_the_trial_being_scored(classifier, home):
    precedents = Precedents("amendpp", "demo")
    position, edit = next(pair for pair in precedents.edits if pair[1]["before"].startswith("Age"))
    nct_id, own = edit["nct_id"], classifier(precedents.trials[position])["criteria"]
    unrelated = [{"text": f"Lives in district {number} of the city", "section": "other"} for number in range(40)]
    other = [{"text": edit["before"], "section": "inclusion"}, *unrelated]

    def trials(*arguments):
        return {found["nct_id"] for listed in precedents.find(*arguments) for found in listed}

    assert precedents.find(other)[0][0]["similarity"] == pytest.approx(1)
    assert nct_id in trials(other)
    assert nct_id not in trials(other, f"protocol_{nct_id.lower()}.docx")
    reworded = [criterion | {"text": f"The subject has {criterion['text']}"} for criterion in own]
    assert nct_id not in trials(own) | trials(reworded + unrelated)
    written = (home / "precedents.json").stat().st_mtime_ns
    assert Precedents("amendpp", "demo").edits == precedents.edits
    assert (home / "precedents.json").stat().st_mtime_ns == written
    (home / "precedents.json").write_text("{")
    assert Precedents("amendpp", "demo").edits == precedents.edits


def test_lead_ins_change_neither_the_risks_nor_the_numbers(classifier):
    lead_in = "criteria:\nParticipants are eligible only if all of the following criteria apply:"
    plain, led = classifier([DRAFT, DRAFT.replace("criteria:", lead_in, 1)], explain=True)
    assert [own["label"] for own in led["criteria"]] == ["", "1.", "2.", "1."]
    assert [own["risk"] for own in (led, *led["criteria"][1:])] == pytest.approx(
        [own["risk"] for own in (plain, *plain["criteria"])], abs=0.002
    )


def test_criterion_metrics():
    random = np.random.default_rng(0)
    edited = [[True, False, *(random.random(8) < 0.3)] for _ in range(20)] + [[False, False]]
    risks = [random.integers(5, size=len(own)) / 5 for own in edited]
    scores = score_criteria(edited, risks, [False] * 20 + [True], resamples=50)
    assert scores["criterion_auroc"].value == pytest.approx(np.mean([*map(roc_auc_score, edited[:20], risks)]))
    assert scores["criterion_calibration_error"].value == pytest.approx(risks[-1].mean())
