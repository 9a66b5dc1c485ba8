"""Words that the judge knows: which are interchangeable, and which carry a criterion's logic."""


def _table(text: str) -> dict[str, str]:
    """Read entries of the form "canonical: variant, variant", one to a line or parted by ";"."""
    entries = (entry.split(":") for entry in text.replace(";", "\n").strip().splitlines())
    return {variant.strip(): name.strip() for name, variants in entries for variant in variants.split(",")}


_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
)
TENS = {
    word: str(20 + 10 * n) for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split())
}
WORDS = (
    {word: str(number) for number, word in enumerate(_NUMBERS.split())}
    | TENS
    | _table("""
    2: ii, twice; 3: iii; 1st: first; 2nd: second; 3rd: third; 4th: fourth; ≥: ⩾, ≧; ≤: ⩽, ≦
    <: below, under, underneath; >: above, over, exceeding, exceed, exceeds
    not: no, without, never, neither, cannot, absence, absent, lack; or: nor; and: &; positive: +; except: unless
    patient: patients, subject, subjects, participant, participants, individual, individuals, person, persons, people
    female: woman, women; male: man, men; child: children; criterion: criteria; prior: previous, previously, before
    study: trial, trials; age: aged, ages, old; treatment: therapy, therapies
    drug: medication, medications
    breastfeeding: lactating, lactation, nursing; enrollment: enrolment; tumor: tumour, tumours; diagnosis: diagnosed
    year: y, yr, yrs, yo; month: mo, mos; week: wk, wks; hour: h, hr, hrs; minute: mins, min; %: percent; x: times, ×
    mg: milligram, milligrams; g: gram, grams, gm; kg: kilogram, kilograms; ug: μg, mcg, microgram, micrograms
    l: liter, liters, litre, litres; dl: deciliter, decilitre; ml: milliliter, milliliters, millilitre, millilitres, cc
    ul: μl, mcl, microliter, microliters; mmol: millimole, millimoles; umol: μmol, micromole, micromoles
    mm: millimeter, millimeters; cm: centimeter, centimeters; ms: msec, millisecond, milliseconds; u: unit, units
    allowed: permitted; lb: lbs, pound, pounds; sec: seconds; ast: sgot; alt: sgpt
    ecg: ekg, electrocardiogram; tuberculosis: tb; covid: covid19; contraception: contraceptive, contraceptives
    """)
)
"""Single words and their one form."""

PHRASES = {
    tuple(phrase.split()): name
    for phrase, name in _table("""
    >: greater than, more than, higher than, older than, longer than, larger than, in excess of
    <: less than, fewer than, lower than, younger than, shorter than, smaller than
    ≥: at least, > =, = >, > or =, = or >, > or ≥, ≥ or =, minimum of, not <, at or >, ≥ than, ≥ to, ≥ ≥
    ≤: at most, < =, = <, < or =, = or <, ≤ or =, maximum of, not >, at or <, up to, ≤ than, ≤ to, ≤ ≤
    =: equal to, equals; >: > than, > >; <: < than, < <; ≥: > or equal, equal or >; ≤: < or equal, equal or <
    ≥: greater or =, greater or equal, equal or greater, = or greater; ≤: less or =, less or equal, equal or less
    or: and or; eg: e g, for example, such as; ie: i e; within: in the last, in the past; mmhg: mm hg
    m2: m 2, meter squared
    mm3: mm 3; breastfeeding: breast feeding; covid: covid 19, 2019 ncov, sars cov 2, sars cov2; %: per cent
    otc: > the counter; anyof: any of
    """).items()
}
"""Runs of words and their one form. They apply again to their own results: "greater than or equal to" is "≥"."""

NEGATED = _table("able: unable; willing: unwilling; eligible: ineligible; capable: incapable")

TRAILING_BOUNDS = _table("≥: more, older, greater, higher, longer, >; ≤: less, younger, fewer, lower, shorter, <")
"""What follows "or" in "18 years or older"."""

COMPARATORS = frozenset("<>≤≥=")
NEGATIONS = frozenset({"not", "non", "except"})
SIGNS = frozenset({"positive", "negative"})
CONNECTIVES = frozenset({"and", "or"})
HOURS = {"minute": 1 / 60, "hour": 1.0, "day": 24.0, "week": 168.0, "month": 730.5, "year": 8766.0}
UNITS = frozenset("lb sec mg g kg ug ng pg l dl ml ul mmol umol nmol mol meq mm cm m2 mm3 ms mmhg iu u % x".split()) | {
    *HOURS
}
FILLERS = frozenset(
    """a an the of to in on at by for from with as is are was were be been being has have had having who whom
    that which this these those their his her its s he she they it will must should shall do doe did
    any per patient eg ie etc between than also there if""".split()
)
"""Words whose coming and going is grammar."""
FUNCTION_WORDS = FILLERS | CONNECTIVES
GENERIC = frozenset(
    """able ability according additional all already also assessed assessment based both can case clinical
    condition confirmed considered consent criterion current currently defined definition described
    determined diagnosis documented each either eligibility eligible enrolled enrollment entry
    evidence exclusion excluded following form general get give given history include included
    including inclusion information informed investigator key known level list main may meet need
    needed number obtained other otherwise participate participation performed please point presence
    present presenting protocol provide provided receive received receiving requirement required
    requiring result same score section see signed site specified status study such suffering take
    taking test time total undergo undergoing use used using value visit when where willing written
    age""".split()
)
"""The words that any protocol is written in. All others name something: a disease, a drug, a kind of patient."""

OPPOSITES = {
    word: number
    for number, group in enumerate(
        """male female; all anyof; allowed prohibited; required optional; including excluding; left right; uln lln;
        prior after current former; longer shorter; higher lower; minimum maximum; systolic diastolic; adult child;
        inhibitor inducer; inpatient outpatient; primary secondary""".split(";")
    )
    for word in group.split()
}
"""Each word with the number of its group. One of a group in place of another changes who qualifies."""
NEGATING_PREFIXES = ("un", "in", "im", "ir", "non", "dis", "ab", "a")
QUALIFIERS = frozenset(
    """active acute advanced asymptomatic bilateral chronic controlled healthy major malignant metastatic
    mild minor moderate recurrent refractory relapsed serious severe stable symptomatic systemic
    uncontrolled unilateral unresectable unstable untreated""".split()
)
"""Words that narrow a condition to some of its patients."""
PERMISSIVE = frozenset("allowed permitted eligible acceptable except may note".split())
