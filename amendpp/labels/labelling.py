"""Label the stored histories: locally, with an LLM, or locally first and with an LLM where in doubt."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import closing, nullcontext
from dataclasses import dataclass, field

from amendpp.errors import InputError
from amendpp.labels.comparison import judge_edits
from amendpp.labels.edits import find_edits
from amendpp.labels.judge import Judge, default_judge
from amendpp.labels.llm import Asker, Endpoint
from amendpp.labels.prompts import CHAIN_OF_THOUGHT, CHECKS, describe_edits
from amendpp.labels.verdicts import METHODS, SAME_TEXT, Verdict, save_verdict
from amendpp.records import History
from amendpp.registry import Store

CASCADE_CONFIDENCE = 0.9
"""Below this confidence of the local judge, the cascade asks the LLM."""

_Case = tuple[History, Verdict | str]
"""A trial with its verdict, or with the diff to ask the LLM about."""


@dataclass
class Labelled:
    """Trials by labeller and label, trials left without a label by cause, and the LLM calls that were made."""

    labels: Counter[tuple[str, bool]] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    calls: int = 0


def label(
    method: str = "local",
    endpoint: Endpoint | None = None,
    *,
    confidence: float = CASCADE_CONFIDENCE,
    judge: Judge | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Labelled:
    """Judge each stored trial's first criteria against its last, and keep the verdicts for `build`.

    Args:
        method: "local"; "llm" for the paper's three checks; "cot" for its baseline; or "cascade".
        endpoint: The server, for any method but "local".
        confidence: The cascade asks the LLM below this.
        judge: In place of the bundled local judge.
        progress: Called with the trials done and their total.
    """
    if method not in METHODS:
        raise InputError(f"the method {method!r} is not one of {', '.join(METHODS)}")
    if (endpoint is None) != (method == "local"):
        raise InputError(
            f"the {method} method "
            + ("takes no endpoint: choose another --method" if endpoint else "needs an endpoint: give --base-url")
        )
    summary = Labelled()
    with Store() as store, closing(Asker(endpoint)) if endpoint else nullcontext() as asker:
        total = store.require_trials()
        settles_from = {"local": 0.0, "cascade": confidence}.get(method, math.inf)
        cases = _judge_locally(store.histories(), judge or default_judge(), settles_from)
        for done, (history, verdict) in enumerate(_settle(cases, asker, method), start=1):
            if verdict is not SAME_TEXT:
                save_verdict(store, history, method, verdict)
            if verdict.amended is None:
                summary.problems[verdict.problem or ""] += 1
            else:
                summary.labels[verdict.labeller, verdict.amended] += 1
            progress(done, total)
        summary.calls = asker.calls if asker else 0
    return summary


def _judge_locally(histories: Iterable[History], judge: Judge, settles_from: float) -> Iterator[_Case]:
    for history in histories:
        if history.edited:
            edits = find_edits(*history.texts)
            comparison = judge_edits(edits, judge)
            settled = not edits or comparison.confidence >= settles_from
            yield history, Verdict.local(comparison) if settled else describe_edits(edits)
        elif history.seen:
            yield history, SAME_TEXT


def _settle(cases: Iterable[_Case], asker: Asker | None, method: str) -> Iterator[tuple[History, Verdict]]:
    """Only as many trials are submitted as may be in flight, so memory is flat and an interrupt stops at once."""
    limit = asker.endpoint.concurrency if asker else 1
    running: dict[Future[Verdict], History] = {}
    with ThreadPoolExecutor(limit) as pool:
        for history, case in cases:
            if isinstance(case, Verdict):
                yield history, case
            elif asker:
                running[pool.submit(_ask, asker, method, case)] = history
            if len(running) >= limit:
                yield from ((running.pop(done), done.result()) for done in wait(running, None, FIRST_COMPLETED).done)
        yield from ((running[done], done.result()) for done in as_completed(running))


def _ask(asker: Asker, method: str, diff: str) -> Verdict:
    """Any yes makes a trial amended. It is unchanged only if every check said no."""
    checks = (CHAIN_OF_THOUGHT,) if method == CHAIN_OF_THOUGHT else CHECKS
    answers = {check: asker.ask(check, diff) for check in checks}
    problem = next((answer for answer in answers.values() if isinstance(answer, str)), None)
    amended = True if True in answers.values() else None if problem else False
    kinds = {check: answer for check, answer in answers.items() if check in CHECKS and isinstance(answer, bool)}
    labeller = f"{'cot' if method == CHAIN_OF_THOUGHT else 'llm'}:{asker.endpoint.model}"
    return Verdict(amended, labeller, problem=problem, **kinds)
