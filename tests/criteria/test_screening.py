import pytest

from amendpp import InputError
from amendpp.criteria import check_criteria, parse_criteria


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Inclusion Criteria:\nExclusion Criteria:", "no criteria"),
        ("N/A", "placeholder"),
        ("Inclusion criteria: TBD\nExclusion criteria: none", "placeholder"),
        ("Please contact the study office.", "placeholder"),
        ("Mix the flour and butter, then bake until golden.", "does not read like"),
        ("Pacientes mayores de 18 años con diagnóstico de asma", "English"),
        ("年龄十八岁以上的患者", "English"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        check_criteria(parse_criteria(text))


def test_short_criteria_pass():
    texts = ["Age >= 18", "Healthy volunteers", "Inclusion criteria: Beekeepers\nExclusion criteria: None"]
    assert [check_criteria(parse_criteria(text)) for text in texts] == [None] * 3
