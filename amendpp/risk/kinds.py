"""The kind of a criterion and the field of a trial, by keywords. The first that matches holds."""

import re

from amendpp.criteria.text import fold
from amendpp.records import Trial

OTHER = "other"


def _compiled(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    """Spaces part the alternatives, each of which begins a word. An underscore stands for a space or hyphen."""
    return {
        name: re.compile(rf"\b(?:{'|'.join(words.split())})".replace("_", "[ -]")) for name, words in patterns.items()
    }


_PERIOD = r"(?:\d|one|two|three|four|five|six|twelve)\W{0,3}(?:hour|day|week|month|year|half)"
_TREATMENT = r"(?:therap|treat|surger|drug|medicat|agent|vaccin|radiat|steroid|inhibitor|antibiotic|transfus|use\b)"
_KINDS = _compiled(
    {
        "pregnancy and contraception": r"""pregnan contracept breast\W?fe lactat child\W?bearing birth_control
            nursing_(?:wo|mo)""",
        "performance status": "ecog karnofsky performance_(?:status|score) lansky zubrod life_expectancy",
        "age limit": r"""^.{0,60}\b(?:aged?|ages|years?_old|or_older|y/?o)\b.{0,30}\d
            ^.{0,60}\d.{0,20}\b(?:of_age|old|older)\b
            ^.{0,30}\b(?:adults?|wom[ae]n|m[ae]n|(?:fe)?males?)\b.{0,25}\d\d_?years
            ^\W*(?:(?:between|over|under|at_least)\W+)?\d\d?(?:\W+(?:and_|to_)?\d\d)?_?years\W*$""",
        "consent and compliance": """consent assent willing unwilling (?:un)?able_to_(?:comply|understand|follow)
            complian""",
        "other trials": r"""investigational_(?:drug|agent|product|device|med|treat)
            (?:participat|enrol).{0,60}(?:trial|stud)""",
        "allergy or contraindication": r"allerg hypersensitiv contra.?indicat (?<!glucose\s)intoleran anaphyla",
        "organ function": r"""creatinin bilirubin alt\b ast\b sg[op]t transaminase aminotransferase
            gfr\b egfr\b.{0,25}(?:[<>≤≥]|than|least|ml/) u?ln\b platelet(?!.{0,9}(?:agent|therap|drug)) neutrophil anc\b
            h[ae]+moglobin(?!.{0,5}a1c) wbc inr\b
            (?:renal|kidney|hepatic|liver|organ|marrow)_(?:dys|insuff|func|fail|impair) dialysis child_pugh""",
        "heart function": r"""qtc?f?\b lvef ejection_fraction nyha new_york_heart heart_failure myocardial arrhythmi
            angina ecg\b""",
        "washout window": rf"""wash.?out
            (?=.{{0,200}}{_TREATMENT})(?:prior|previous|any|use|rece|treat).{{0,200}}{_PERIOD}
            \w*{_TREATMENT}.{{0,200}}(?:within|last|past|least).{{0,20}}{_PERIOD}""",
        "body size": r"bmi\b body_mass weigh(?:t|s|ing)\b",
        "measured threshold": r"\w+\W{0,3}[<>≤≥]\W{0,3}\d score.{0,40}\d \d+_?(?:mm_?hg|mg/|mmol|%)",
        "infection": r"hiv\b hepatitis tubercul active_infection h[bc]v\b",
        "other cancers and metastases": r"""(?:other|prior|second|previous|history_of).{0,20}(?:malignan|cancer)
            (?:brain|cns)_metast""",
        "substance use or mental health": """alcohol (?:drug|substance)_(?:ab)?use smok psychiatric psychos schizo
            suicid bipolar""",
        "diagnosis": "diagnos histolog cytolog confirmed measurable",
        "prior or concurrent treatment": rf"\w*{_TREATMENT} taking receiv",
        "medical history": r"history disease disorder condition illness",
    }
)
_FIELDS = _compiled(
    {
        "oncology": r"""cancer tumou?r neoplas malignan leuk[ae]+mia metasta myelodysplas myelofibros
            n?sclc\b (?:aml|cml|cll)\b (?:dlbcl|hcc|[tm]nbc|m?crpc|gbm|mds)\b
            (?!glaucoma|coma|stoma|trachoma|h[ae]+matoma)\w+omas?\b""",
        "infectious disease": r"""covid sars coronavirus hiv\b infecti hepatitis influenza malaria tubercul vaccin
            sepsis virus""",
        "cardiovascular": r"""heart\b cardi coronary atrial (?<!ocular\s)hypertens myocard vascular aort
            thrombo(?!cyt) arter""",
        "neurology and psychiatry": r"""stroke alzheimer parkinson epilep multiple_sclerosis depress schizo bipolar
            anxiety dementia neuro migraine autis cognit brain""",
        "metabolic": r"diabet obes metaboli insulin cholesterol lipid overweight",
        "respiratory": r"asthma copd pulmonary lung respirat cystic_fibrosis",
        "immunology": r"arthritis lupus psoria crohn colitis spondyl dermatitis allerg autoimmun",
    }
)


def kind_of(text: str) -> str:
    """Such as "age limit", "washout window" or "organ function"."""
    return _first_match(_KINDS, text)


def field_of(trial: Trial) -> str | None:
    """Such as "oncology", from the conditions or else the title. None if they do not say."""
    field = _first_match(_FIELDS, " ".join(trial.conditions) or trial.brief_title or "")
    return field if trial.conditions or field != OTHER else None


def _first_match(patterns: dict[str, re.Pattern[str]], text: str) -> str:
    opening = fold(text[:600])
    return next((name for name, pattern in patterns.items() if pattern.search(opening)), OTHER)
