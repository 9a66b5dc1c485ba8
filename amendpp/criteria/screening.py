"""Is this text eligibility criteria at all? A model would score anything, so this is asked first."""

import re

from amendpp.criteria.parser import Criterion
from amendpp.errors import InputError, shorten

_PLACEHOLDER = re.compile(
    r"""\W*(?: n\W?a | none | nil | null | nan | tb[acd] | todo | x+ | unknown | pending | test | \d*
      | not\ (?:applicable|available|provided|specified|stated|yet\ \w+) | to\ be\ \w+ | same\ as\ \w+
      | no\ (?:\w+\ ){0,3}(?:criteria|information|data)(?:\ \w+){0,3}
      | (?:please\ )?(?:contact|see|refer\ to)\W+(?!with\b)(?:\w+\W+){0,3}?
        (?:site|office|investigator|sponsor|protocol|above|below|description|criteria|characteristics|appendix)\b.{0,60}
      | (?:this\ )?information\ (?:\w+\ ){0,2}not\ .{0,40}
      | (?:none\W+)?(?:this\ )?(?:study|trial)\ (?:has\ been|was|is)\ (?:terminated|withdrawn|closed)
      | (?:eligibility\W+)?criteria )\W*""",
    re.VERBOSE | re.IGNORECASE,
)
_CLINICAL = re.compile(
    r"""\b(?: age[ds]? | years? | adults? | child\w* | infants? | (?:wo)?men | (?:fe)?males? | girls | boys
      | elderly | adolescents? | patients? | subjects? | participa\w+ | volunteers? | individuals | veterans
      | health\w* | consent | (?:in)?eligib\w+ | enrol\w+ | exclu[ds]\w+ | inclusion | criteri\w+ | screening
      | diagnos\w+ | history | prior | diseases? | disorders? | syndromes? | infect\w+ | \w*therap\w+
      | treat\w+ | surg\w+ | medica\w+ | drugs? | clinic\w* | \w*pregnan\w+ | \w*menopaus\w+ | cancer
      | tumou?rs? | \w+[^r]omas? | \w+itis | \w+a?emia | \w+osis | \w+pathy | \w+ectomy | diabet\w+
      | \w*tensi(?:on|ve) | asthma\w* | stroke | injur\w+ | impair\w+ | depressi\w+ | allerg\w+ | obes\w+
      | smok\w+ | chronic | acute | severe | symptom\w* | renal | hepatic | liver | kidney | cardi\w+ | heart
      | lung | blood | serum | h\w?emoglobin | platelets? | creatinine | bilirubin | ecog | karnofsky | bmi
      | hiv | covid | uln | mg | hba1c | egfr | hospital\w* | metasta\w+ | \w+ologic\w* | pain\w* | dementia
      | \w*weight | cognit\w+ | autis\w+ )\b""",
    re.VERBOSE,
)
_ENGLISH = frozenset("the of and or with to for in at than not is are be who have has within must years any".split())
_FOREIGN = frozenset(
    """de la el los las del con por para que una años y le les des du et avec ou ans une dans pour der die das und
    mit oder von nicht eine jahre jahren di che della anni com não anos em van het een met jaar och med att
    lub się veya ile qui sont femmes mujeres frauen patienten pacientes""".split()
)
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 3000
_MIN_CLINICAL_SHARE = 0.06


def is_placeholder(text: str) -> bool:
    """Whether a text stands where a criterion should, as "None" and "Please contact the site" do."""
    return len(text) < 120 and _PLACEHOLDER.fullmatch(text) is not None


def check_english(text: str) -> None:
    """Refuse a text in another language."""
    sample = text[:_SAMPLE].lower()
    if sum(map(sample.count, (" with ", " and ", " or ", " the "))) > len(sample) / 150:  # the usual case, at once
        return
    words = _WORD.findall(sample)
    foreign = sum(word in _FOREIGN for word in words)
    if (foreign > 1 and foreign > sum(word in _ENGLISH for word in words)) or (
        not sample.isascii() and sum(len(word) for word in words if word[0] > "ɏ") > 0.3 * sum(map(len, words))
    ):
        raise InputError("the text does not seem to be in English, the only language that amendpp reads")


def check_criteria(criteria: list[Criterion]) -> None:
    """Raise an `InputError` that says why, unless these look like eligibility criteria in English."""
    if not criteria:
        raise InputError("the text holds no criteria")
    if all(is_placeholder(criterion.text) for criterion in criteria):
        raise InputError(f"{shorten(criteria[0].text)} is a placeholder, not eligibility criteria")

    sample = " ".join(criterion.text for criterion in criteria)[:_SAMPLE].lower()
    check_english(sample)
    words = _WORD.findall(sample)
    if any(criterion.section != "other" for criterion in criteria):
        plausible = len(words) < 12 or _CLINICAL.search(sample) or not _ENGLISH.isdisjoint(words)
    else:
        plausible = len(_CLINICAL.findall(sample)) > _MIN_CLINICAL_SHARE * len(words)
    if not plausible:
        raise InputError(
            f"{shorten(criteria[0].text, 40)} does not read like eligibility criteria;"
            " if it is, put it under a line 'Inclusion criteria:'"
        )
