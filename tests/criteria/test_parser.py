import re
from collections import Counter

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amendpp import InputError, compare, parse_criteria
from amendpp.criteria import same_text
from amendpp.criteria.outline import MAX_CHARACTERS, outline
from amendpp.criteria.text import clean
from tests.support import FLATTENED, LAYOUTS, SECTIONS


def read(text, *fields):
    return [tuple(getattr(criterion, field) for field in ("text", *fields)) for criterion in parse_criteria(text)]


def expected(sections):
    return [(text, heading.split()[0].lower()) for heading, items in sections.items() for text in items]


def words(text):
    """Words of four letters or more, which no list marker has but "viii" and its like."""
    return Counter(word for word in re.findall(r"[a-z]{4,}", text.lower()) if word.strip("ivx"))


@pytest.mark.parametrize("layout", [*LAYOUTS, *FLATTENED])
def test_every_layout_gives_the_same_criteria(layout):
    text = (LAYOUTS | FLATTENED)[layout](SECTIONS)
    assert read(text, "section") == expected(SECTIONS)
    assert all(clean(text[c.start : c.end].replace("~ ", " ")) == c.text for c in parse_criteria(text))
    assert same_text(text, LAYOUTS["markdown"](SECTIONS))


_WORDS = st.sampled_from("renal failure within weeks of the dose 12 2.5 >3 <60 HER2+ (ULN) mg/dL or and ≥18".split())
_ITEMS = st.lists(
    st.lists(_WORDS, min_size=1, max_size=40).map(lambda w: "Known " + " ".join(w)), min_size=1, max_size=6
)


@settings(derandomize=True, deadline=None, database=None)
@given(_ITEMS, _ITEMS, st.sampled_from(list(LAYOUTS)))
def test_any_criteria_survive_any_layout(inclusion, exclusion, layout):
    sections = dict(zip(SECTIONS, (inclusion, exclusion), strict=True))
    assert read(LAYOUTS[layout](sections), "section") == expected(sections)


@settings(derandomize=True, deadline=None, database=None)
@given(_ITEMS, _ITEMS, st.sampled_from(list(LAYOUTS)), st.sampled_from(list(LAYOUTS | FLATTENED)))
def test_a_text_against_its_own_reformatting_is_never_an_amendment(inclusion, exclusion, old, new):
    sections = dict(zip(SECTIONS, (inclusion, exclusion), strict=True))
    assert not compare(LAYOUTS[old](sections), (LAYOUTS | FLATTENED)[new](sections)).amended


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(
    st.lists(st.sampled_from([*"\n\r\t -*•~|:.)(\\", "1", "2.", "a", " word ", "Exclusion Criteria", "   "])).map(
        "".join
    )
)
def test_noise_loses_no_word_and_keeps_offsets_in_order(text):
    assert sum(entry.text.count("word") for entry in outline(text)) == text.count("word")
    edges = [edge for criterion in parse_criteria(text) for edge in (criterion.start, criterion.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    "text",
    [
        "1. Labs:\n   * Blood\n     * Cells\n   * Urine\n2. Consent",
        "1. Labs:\na) Blood\ni. Cells\nb) Urine\n2. Consent",
        "4.1 Labs:\n4.1.1 Blood\n4.1.1.1 Cells\n4.1.2 Urine\n4.2 Consent",
        "•\tLabs:\no\tBlood\n\uf0a7\tCells\no\tUrine\n•\tConsent",
        "* Labs:~ * Blood~   * Cells~ * Urine~* Consent",
        "<ol><li><p>Labs:</p><ul><li>Blood<ul><li>Cells</li></ul></li><li>Urine</li></ul></li><li>Consent</li></ol>",
    ],
)
def test_nesting(text):
    assert read(text, "depth", "parent") == [
        ("Labs:", 0, None),
        ("Blood", 1, 0),
        ("Cells", 2, 1),
        ("Urine", 1, 0),
        ("Consent", 0, None),
    ]


@pytest.mark.parametrize(
    "heading",
    [
        "Key exclusion criteria",
        "EXCLUSION CRITERIA :",
        "5.2 Exclusion Criteria",
        "Section 5.2: Exclusion Criteria",
        "## Exclusion criteria",
        "**Exclusion Criteria:**",
        "- Exclusions:",
        "Non-inclusion criteria",
        "Exclusion criteria for donors:",
        "Criteria for exclusion",
    ],
)
def test_headings(heading):
    assert read(f"Inclusion\n- Adults\n{heading}\n- Asthma", "section") == [
        ("Adults", "inclusion"),
        ("Asthma", "exclusion"),
    ]


@pytest.mark.parametrize(
    "line",
    ["Other exclusion criteria may apply", "Does not meet exclusion criteria", "Exclusion of heart disease by MRI"],
)
def test_a_sentence_about_exclusion_is_no_heading(line):
    assert read(f"Inclusion criteria:\n{line}\nAdults", "section") == [(line, "inclusion"), ("Adults", "inclusion")]


def test_sections_without_the_usual_headings():
    assert read("Adults\nNo asthma", "section") == [("Adults", "other"), ("No asthma", "other")]
    assert read("Adults\nExclusion criteria: Asthma", "section") == [("Adults", "inclusion"), ("Asthma", "exclusion")]
    assert read("Patients are excluded if they have:\n- Asthma", "section")[1] == ("Asthma", "exclusion")
    assert read(
        "DISEASE CHARACTERISTICS:\n- Melanoma\nPATIENT CHARACTERISTICS: Not pregnant", "section", "heading"
    ) == [
        ("Melanoma", "other", "DISEASE CHARACTERISTICS"),
        ("Not pregnant", "other", "PATIENT CHARACTERISTICS"),
    ]


@pytest.mark.parametrize(
    "line", ["The following women will be excluded:", "Reasons for exclusion:", "You cannot take part if you:"]
)
def test_a_sentence_opens_the_exclusions(line):
    assert read(f"Inclusion criteria:\n- Adults\n{line}\n- Smoke", "section")[-1] == ("Smoke", "exclusion")


def test_markers_on_lines_of_their_own():
    assert read("1.\nAge 18\n2.\nAsthma") == [("Age 18",), ("Asthma",)]


def test_a_flattened_number_that_ends_a_sentence_is_kept():
    assert read("Inclusion Criteria: 1. Diabetes type 2. 2. Age 18 - 60 3. ECOG of 0 or 1.") == [
        ("Diabetes type 2.",),
        ("Age 18 - 60",),
        ("ECOG of 0 or 1.",),
    ]


@pytest.mark.parametrize(
    ("old", "new"), [("HER2+", "HER2-"), ("HER2-", "HER2"), ("Type 1.", "Type 2."), ("1.5 mg", "15 mg")]
)
def test_small_edits_are_not_layout(old, new):
    assert not same_text(f"- Adults\n- {old}", f"- Adults\n- {new}")


def test_limits():
    with pytest.raises(InputError, match="limit is 500,000"):
        parse_criteria("a" * (MAX_CHARACTERS + 1))
    with pytest.raises(InputError, match="50 levels"):
        parse_criteria("<ul><li>Adults" * 5000)


def test_real_texts_lose_no_word(real_data):
    for text in pq.read_table(real_data / "registry" / "singles.parquet")["eligibility_criteria"].to_pylist():
        entries = outline(text)
        kept = " ".join(entry.text for entry in entries)
        assert not words(clean(text)) - words(kept), text
        assert all(words(clean(text[entry.block.start : entry.block.end])) == words(entry.text) for entry in entries)


def test_real_texts_in_two_layouts_agree(real_data):
    table = pq.read_table(real_data / "registry" / "closed.parquet").to_pandas()
    pairs = table.groupby("nct_id")["eligibility_criteria"].agg(["first", "last"]).itertuples(index=False)
    relaid = [(a, b) for a, b in pairs if a != b and words(a) == words(b)]
    assert len(relaid) > 9000
    assert sum(same_text(a, b) for a, b in relaid) > 0.98 * len(relaid)
    with_lines = [(a, b) for a, b in relaid if "\n" in a.strip() and "\n" in b.strip()]
    assert sum(read(a, "section") == read(b, "section") for a, b in with_lines) > 0.98 * len(with_lines)
