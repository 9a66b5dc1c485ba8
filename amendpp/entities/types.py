"""Entity types: those that are no entities, and those that several corpora share under other names."""

from collections.abc import Collection, Mapping

from amendpp.errors import InputError

ERROR_CATEGORIES = frozenset(
    """Competing_trial Context_Error Grammar_Error Informed_consent Intoxication_considerations Line Non-query-able
    Non-representable Not_a_criteria Parsing_Error Post-eligibility Pregnancy_considerations Subjective_judgement
    Undefined_semantics c-Requires_causality""".split()
)
"""Chia marks with these what its scheme cannot express, often a whole criterion."""

# Chia's name, then those of Leaf, EliIE, Covance and FRD.
_COMMON = {
    "condition": "chronic_disease cancer",
    "procedure": "procedure_device",
    "qualifier": "modifier severity acuteness stability qualifier_modifier",
    "measurement": "clinical_variable bmi",
    "temporal": "temporal_measurement temporal_constraint",
    "negation": "negation_cue",
    "person": "age life-stage-and-gender demographics gender",
    "visit": "encounter",
}
_COMMON_NAME = {name: common for common, names in _COMMON.items() for name in names.split()}


def map_types(
    added: Collection[str], target: Collection[str], given: Mapping[str, str] | None = None
) -> dict[str, str]:
    """For each type of an added corpus, the type of the target corpus that means the same, if it has one."""
    if given:
        for names, known in ((given.keys(), added), (given.values(), target)):
            if unknown := sorted(set(names).difference(known)):
                raise InputError(
                    f"the map names the type {unknown[0]!r}, which is not one of {', '.join(sorted(known))}"
                )
        return dict(given)
    by_name = {_common_name(name): name for name in sorted(target)} | {name.lower(): name for name in target}
    found = {name: by_name.get(name.lower()) or by_name.get(_common_name(name)) for name in sorted(added)}
    return {name: match for name, match in found.items() if match}


def _common_name(name: str) -> str:
    return _COMMON_NAME.get(name.lower(), name.lower())
