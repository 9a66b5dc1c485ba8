import json
import time
import zlib

import pyarrow.parquet as pq
import pytest

from amendpp import InputError
from amendpp.registry import Store
from amendpp.registry.client import StoppedError
from amendpp.registry.harvesting import harvest
from tests.registry.fake_registry import FORBIDDEN, Registry
from tests.support import DRAFT

WIDER = DRAFT.replace("65", "75")
A, B, C, D = (f"NCT9990000{number}" for number in range(1, 5))


def versions(*changes):
    return [{"date": f"202{year}-01-01", "criteria": DRAFT} | change for year, change in enumerate(changes)]


def history(nct_id):
    with Store() as store:
        return store.history(nct_id)


@pytest.fixture
def registry():
    amended = versions(
        {"age": "65 Years"},
        {"age": "65 Years"},
        {"criteria": WIDER, "age": "75 Years"},
        {"criteria": WIDER, "age": "75 Years"},
    )
    return Registry({A: amended, B: versions({}, {}), C: versions({}), D: versions({})})


def test_only_versions_that_changed_are_fetched_and_a_second_run_only_what_was_updated(registry):
    with registry.running() as options:
        assert harvest(**options).stored == [A, B, C, D]
        assert registry.log[0] == "/api/v2/version"
        assert [path.rpartition("/")[2] for path in registry.log if A in path] == ["history", "0", "2"]
        registry.trials[B] = versions({}, {}, {"criteria": WIDER})
        registry.log.clear()
        harvest(**options)
        assert [path for path in registry.log if "/int/" in path] == [
            f"/api/int/studies/{B}/history{end}" for end in ("", "/2")
        ]
        harvest([A], all_versions=True, **options)
    found = history(A)
    assert (found.complete, found.edited, len(found.seen), str(found.last_seen)) == (True, True, 4, "2026-12-01")
    assert (found.seen[0].brief_title, found.seen[0].mesh_terms, found.latest("mesh_terms")) == (
        "A & B",
        (),
        ("Asthma",),
    )
    assert history(B).edited
    assert (found.registry_label, history(C).registry_label) == (True, False)
    assert all(agent.startswith("amendpp/") and "python-httpx/" in agent for agent in registry.agents)
    with Store() as store:
        raw = b"".join(zlib.decompress(body) for (body,) in store.db.execute("SELECT body FROM responses"))
    assert b"newModule" in raw
    assert not any(secret in raw for secret in (b"555-0100", b"desk@", b"Study desk"))


@pytest.mark.parametrize(
    ("changes", "distinct"),
    [
        (({}, {"labelled": True}), 1),
        (({}, {"criteria": DRAFT.replace("18 to", "18\n  to")}), 1),
        (({}, {"criteria": None}, {}), 1),
        (({}, {"criteria": None}), 1),
        (({"criteria": None}, {}), 1),
        (({"criteria": None}, {"labelled": False}, {"criteria": WIDER}), 2),
        (({}, {"criteria": WIDER, "labelled": False}, {"criteria": WIDER}), 2),
        (({}, {"criteria": WIDER, "date": "2020-01-01"}), 2),
    ],
    ids=[
        "label only",
        "newline only",
        "gap",
        "gone at the end",
        "withheld at first",
        "released with no label",
        "no label",
        "same day",
    ],
)
def test_odd_histories(changes, distinct):
    with Registry({A: versions(*changes)}).running() as options:
        assert harvest([A], **options).stored == [A]
    assert len(history(A).distinct) == distinct
    assert "65" in history(A).texts[0]


@pytest.mark.parametrize(
    ("path", "fault", "reason"),
    [
        ("history", (200, "<html>The web app</html>"), "not data"),
        ("history", (200, {"changes": []}), "no history"),
        ("history", (200, {}), "no history"),
        ("history", (200, {"changes": [7]}), "malformed"),
        ("history", (400, "bad id"), "400"),
        ("history/2", (404, "not found"), "404"),
        ("history/2", FORBIDDEN, "403"),
        ("history/0", (500, "oops"), "500"),
        ("history/0", (200, {"error": "busy"}), "not that version"),
        ("history/0", (302, "", {"Location": "http://localhost:1/"}), "another host"),
    ],
)
def test_one_odd_trial_is_skipped_with_its_reason_and_tried_again_later(registry, path, fault, reason):
    registry.faults[f"/api/int/studies/{A}/{path}"] = [fault] * 4
    with registry.running() as options:
        done = harvest(**options)
        assert (done.stored, list(done.skipped)) == ([B, C, D], [A])
        assert reason in done.skipped[A]
        assert history(A) is None
        registry.faults.clear()
        assert harvest(**options).stored == [A, B, C, D]


def test_throttling_is_obeyed(registry):
    registry.faults[f"/api/int/studies/{A}/history"] = [(429, ""), (429, "", {"Retry-After": "1"})]
    start = time.monotonic()
    with registry.running() as options:
        assert harvest([A], **options).stored == [A]
        assert time.monotonic() - start >= 1
        start = time.monotonic()
        requests = harvest([B], **options | {"rate": 20}).requests
        assert time.monotonic() - start >= (requests - 1) / 20


def test_a_lapsed_cookie_is_renewed_but_a_lasting_403_stops_the_run(registry):
    registry.faults["/api/v2/version"] = [(200, {})]
    with registry.running() as options:
        assert harvest([A], **options).stored == [A]
        registry.blocked = True
        with pytest.raises(StoppedError, match=r"403.*Progress is saved.*amendpp import"):
            harvest(**options)
    assert history(A).complete


def test_a_403_stops_a_refresh_but_odd_trials_at_the_start_stop_nothing(registry):
    registry.faults = {f"/api/int/studies/{name}/history": [(500, "")] * 4 for name in (A, B, C)}
    with registry.running() as options:
        assert harvest(**options).stored == [D]
        harvest(**options)
        registry.trials[B], registry.blocked = versions({}, {}, {}), True
        with pytest.raises(StoppedError, match="403"):
            harvest(**options)


def test_an_index_that_lags_the_record_is_not_stored_or_kept(registry):
    registry.faults[f"/api/int/studies/{A}/history"] = [(200, {"changes": Registry.index(registry.trials[A][:1])})]
    with registry.running() as options:
        assert "latest update" in harvest([A], **options).skipped[A]
        harvest([A], **options)
    assert history(A).edited


def test_ids_aliases_conditions_and_limits(registry, run):
    registry.aliases["NCT99900009"] = A
    with registry.running() as options:
        status, _, err = run("harvest", "nct99900009", "NCT99900008", "--base-url", options["base_url"], "--rate", 1000)
        assert status == 0
        assert "skipped NCT99900008: the registry answered 404" in err
        assert "2 trials: 1 stored and 1 skipped" in err
        assert harvest(condition='x" OR AREA[y]', limit=3, **options).stored == [A, B, C]
        assert registry.queries[-1]["query.cond"] == '"x  OR AREA[y]"'
        with pytest.raises(InputError, match="not a trial id"):
            harvest(["../etc"], **options)


def test_predict_and_diff_take_ids(registry, run, classifier):
    with registry.running() as options:
        harvest([A], **options)
        registry.log.clear()
        _, out, _ = run("predict", A, B, "--format", "jsonl", "--base-url", options["base_url"])
    first, second = map(json.loads, out.splitlines())
    assert (first["criteria"][0]["text"], second["id"]) == ("Age 18 to 65 years", B)
    assert registry.log == ["/api/v2/version", f"/api/v2/studies/{B}"]
    out = run("diff", A)[1]
    assert "2022-01-01, version 2" in out
    assert "Maximum age: [-65-] {+75+} years" in out
    (step,) = json.loads(run("diff", A, "--format", "json")[1])["timeline"]
    assert [(change["section"], change["direction"]) for change in step["changes"]] == [
        ("inclusion", "loosens"),
        ("structured", "loosens"),
    ]


def test_real_histories_take_a_quarter_of_cthists_requests(real_data, record_property):
    trials = {}
    for row in pq.read_table(real_data / "registry" / "histories.parquet").to_pylist():
        if row["registry_version"] is not None:
            trials.setdefault(row["nct_id"], []).append(
                {"date": str(row["date"]), "criteria": row["eligibility_criteria"]}
            )
    with Registry(trials, page_size=100).running() as options:
        done = harvest(**options)
    cthist = sum(2 + 2 * len(found) for found in trials.values())
    assert len(done.stored) == 349
    assert done.requests <= cthist / 4
    record_property("requests", f"{done.requests} against {cthist}")
    assert all(history(name).complete for name in trials)
