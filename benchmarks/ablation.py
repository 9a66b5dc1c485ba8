"""`python -m benchmarks.ablation DATA`: what each idea adds to the default forecaster, by cross-validation.

It reads the built dataset, and never its test split. Slow features are kept in the home folder, so a run resumes.
"""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from datasets import concatenate_datasets
from scipy import sparse, special
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize, scale
from transformers import AutoModel

from amendpp import parse_criteria
from amendpp.cli.output import quiet_libraries
from amendpp.dataset.loading import load
from amendpp.entities.pipeline import EntityTagger
from amendpp.evaluation import score
from amendpp.evaluation.ranking import within_trial_aurocs
from amendpp.files import home
from amendpp.hub.cards import markdown_table
from amendpp.modeling.encoders import load_encoder
from amendpp.records import Trial
from amendpp.risk.design import Design, make_design
from amendpp.risk.features import words_of
from amendpp.risk.fitting import fit_heads, stratified_folds
from amendpp.risk.heads import cached_embeddings
from amendpp.risk.kinds import field_of, kind_of
from amendpp.risk.linear import CRITERION, METADATA, TEXT
from amendpp.risk.reading import PAPER_FIELDS, Reader, Reading
from benchmarks.timing import ENCODER, sample_texts

REPEATS = 2
_LIMITS = (
    r"\d\W*(?:hour|day|week)",
    r"\d\W*(?:month|year)",
    r"[<≤]|less than",
    r"[>≥]|at least",
    r"\d\W*(?:mg|mm|%|x)",
)
Scores = tuple[Any, Any, Any]
"""Held-out scores of the trials with metadata, of the trials from text alone, and of the criteria. Each may be None."""


class Study:
    """The training and validation trials, and each variant's held-out scores."""

    def __init__(self, data: Path) -> None:
        splits = load("amendpp", "amend_llm", splits=("train", "validation"))
        self.data, self.rows = data, concatenate_datasets([splits["train"], splits["validation"]])
        self.design = make_design(self.rows)[0]
        self.criteria = [[own.text for own in parse_criteria(text)] for text in self.rows["eligibility_criteria"]]
        self.texts = [text for own in self.criteria for text in own]

    def variants(self) -> Iterator[tuple[str, Callable[[Any], Scores]]]:
        """Each variant's name, and its scores given the folds."""
        lengths = np.array([len(text) for text in self.texts])
        total = np.bincount(self.design.owners, lengths, len(self.rows))
        yield "Length alone", lambda folds: (total, total, lengths)
        yield "The paper's recipe", self.papers_recipe
        yield "The default", partial(self.fitted, self.design)
        yield "without the expected changes", partial(self.fitted, self.design, change_weight=0)
        words_only = self.design.criteria[:, : self.design.text.shape[1]]
        yield "without the criteria's shapes", partial(self.fitted, replace(self.design, criteria=words_only))
        added = {
            "thresholds and time windows": self.limits,
            "kinds of criterion": self.kinds,
            "entity types": self.entities,
            "unusualness among similar trials": self.unusualness,
            "themes of the unlabelled trials": self.themes,
            "MiniLM embeddings": self.embeddings,
        }
        for name, features in added.items():
            yield f"with {name}", partial(self.fitted, self.extended(*features()))
        yield "averaged with extra trees", self.with_trees

    def fitted(self, design: Design, folds: Any, **options: Any) -> Scores:
        """The default's own fitting."""
        heads = fit_heads(design, folds, **options)
        return heads[METADATA].chances, heads[TEXT].chances, heads[CRITERION].chances

    def extended(self, of_trials: Any, of_criteria: Any) -> Design:
        """The default's design with more columns."""
        extra = dict.fromkeys(("text", "full", "partial"), of_trials) | {"criteria": of_criteria}
        joined = {name: [getattr(self.design, name), sparse.csr_array(own)] for name, own in extra.items()}
        return replace(self.design, **{name: sparse.hstack(parts, format="csr") for name, parts in joined.items()})

    def papers_recipe(self, folds: Any) -> Scores:
        """Logistic regression on frozen bert-base, at the C that does best on these same folds, which favours it."""
        scores = np.zeros((3, len(folds)))
        for own, c in zip(scores, (0.01, 0.1, 1), strict=True):
            for fold in np.unique(folds):
                model = LogisticRegression(C=c, solver="newton-cholesky")
                model.fit(self.bert[folds != fold], self.design.amended[folds != fold])
                own[folds == fold] = model.decision_function(self.bert[folds == fold])
        return max(scores, key=self.banded), None, None

    @cached_property
    def bert(self) -> Any:
        """The mean embedding of each trial's conditions, interventions, phase and raw criteria, cut at 512 tokens."""
        model, tokenizer = load_encoder(AutoModel, ENCODER)
        windows = Reader(Reading(PAPER_FIELDS, 512, paper=True), tokenizer).read_split(self.rows)
        return cached_embeddings(model, windows, tokenizer.pad_token_id).astype(float)

    def counted(self, counts: Any) -> tuple[Any, Any]:
        """Counts for each criterion as features of the trials and of the criteria."""
        return 0.05 * scale(np.log1p(self.summed(counts))), 0.3 * np.log1p(counts)

    def summed(self, features: Any) -> Any:
        """The sum over each trial's criteria."""
        sums = np.zeros((len(self.rows), features.shape[1]))
        np.add.at(sums, self.design.owners, features)
        return sums

    def limits(self) -> tuple[Any, Any]:
        """How many short and long periods, upper and lower bounds, and quantities each criterion has."""
        return self.counted(np.array([[len(re.findall(limit, text)) for limit in _LIMITS] for text in self.texts]))

    def kinds(self) -> tuple[Any, Any]:
        """Age limit, washout window and so on."""
        names, numbers = np.unique([kind_of(text) for text in self.texts], return_inverse=True)
        return self.counted(np.eye(len(names))[numbers])

    def entities(self) -> tuple[Any, Any]:
        """The bundled tagger's entities of each type."""
        if not (path := home() / "entity-counts.npy").exists():
            tagger = EntityTagger.from_pretrained().tagger
            found = [[span.type for span in spans] for own in self.criteria for spans in tagger.tag_criteria(own)]
            np.save(path, [[own.count(name) for name in tagger.types] for own in found])
        return self.counted(np.load(path))

    @cached_property
    def unlabelled(self) -> tuple[Any, Any, Any]:
        """TF-IDF of the unlabelled trials, and of our trials and criteria in the same terms."""
        vectorizer = TfidfVectorizer(analyzer=words_of, sublinear_tf=True, min_df=10, dtype=np.float32)
        others = vectorizer.fit_transform(sample_texts(self.data, 50_000))
        return others, vectorizer.transform(map(" ".join, self.criteria)), vectorizer.transform(self.texts)

    @cached_property
    def theme_axes(self) -> Any:
        """The 150 directions in which the unlabelled trials differ most."""
        return TruncatedSVD(150, n_iter=2, random_state=0).fit(self.unlabelled[0]).components_.T

    def themes(self) -> tuple[Any, Any]:
        """Latent semantic analysis."""
        return tuple(0.5 * normalize(own @ self.theme_axes) for own in self.unlabelled[1:])

    def unusualness(self) -> tuple[Any, Any]:
        """How rare a criterion's words are among the 50 unlabelled trials that are most like its own."""
        others, trials, criteria = self.unlabelled
        places, rarity = normalize(others @ self.theme_axes), np.zeros((len(self.texts), 1))
        for number, place in enumerate(trials @ self.theme_axes):
            nearest = others[np.argpartition(-(places @ place), 50)[:50]]
            surprise = -np.log((np.bincount(nearest.indices, minlength=others.shape[1]) + 0.5) / 51)
            own = np.flatnonzero(self.design.owners == number)
            rarity[own, 0] = criteria[own].power(2) @ surprise
        sizes = np.maximum(self.summed(np.ones_like(rarity)), 1)
        return 0.1 * scale(self.summed(rarity) / sizes), 0.3 * scale(rarity)

    def embeddings(self) -> tuple[Any, Any]:
        """Of each criterion by all-MiniLM-L6-v2, and their mean for each trial."""
        model, tokenizer = load_encoder(AutoModel, "sentence-transformers/all-MiniLM-L6-v2")
        windows = [[ids] for ids in tokenizer(self.texts, truncation=True, max_length=128)["input_ids"]]
        own = normalize(cached_embeddings(model, windows, tokenizer.pad_token_id))
        return 0.7 * normalize(self.summed(own)), 0.7 * own

    def with_trees(self, folds: Any) -> Scores:
        """Two parts of the default's logit to one of a forest's score, both standardised."""
        design, linear = self.design, self.fitted(self.design, folds)
        tasks = (
            (design.full, design.outcomes.target, folds, np.full(len(folds), True)),
            (design.criteria, design.edited, folds[design.owners], design.amended[design.owners]),
        )
        blends = []
        for (features, target, own_folds, usable), chances in zip(tasks, linear[::2], strict=True):
            common = features[:, np.argsort(-(features != 0).sum(axis=0))[:1000]].astype(np.float32).toarray()
            trees = np.zeros(len(target))
            for fold in np.unique(folds):
                train = usable & (own_folds != fold)
                forest = ExtraTreesRegressor(100, min_samples_leaf=5, max_features="sqrt", n_jobs=-1, random_state=0)
                trees[own_folds == fold] = forest.fit(common[train], target[train]).predict(common[own_folds == fold])
            blends.append(2 * scale(special.logit(chances)) + scale(trees))
        return blends[0], None, blends[1]

    def banded(self, scores: Any, rows: Any = slice(None)) -> float:
        """Banded AUROC."""
        labels, days = self.design.amended[rows], self.design.outcomes.days[rows]
        return score(labels, scores[rows], days, resamples=0)["banded_auroc"].value

    def within(self, scores: Any) -> float:
        """Mean AUROC within a trial."""
        cuts = np.cumsum([len(own) for own in self.criteria])[:-1]
        return float(within_trial_aurocs(np.split(self.design.edited, cuts), np.split(scores, cuts)).mean())


def main(data: Path) -> None:
    """Print the table as Markdown."""
    quiet_libraries()
    study = Study(data)
    trials = [Trial.from_row(row) for row in study.rows.remove_columns("versions")]
    groups = {
        "Drug trials": np.array(
            [
                bool({"DRUG", "BIOLOGICAL"} & {*own.intervention_types}) and own.study_type == "INTERVENTIONAL"
                for own in trials
            ]
        ),
        "Oncology": np.array([field_of(own) == "oncology" for own in trials]),
        "Complete histories": study.design.outcomes.complete > 0,
    }
    measures = [
        (0, study.banded),
        (1, study.banded),
        *((0, partial(study.banded, rows=rows)) for rows in groups.values()),
        (2, study.within),
    ]
    table = []
    for name, variant in study.variants():
        runs = [variant(stratified_folds(study.design.amended.astype(int), seed)) for seed in range(REPEATS)]
        means = (
            "" if runs[0][at] is None else f"{np.mean([measure(run[at]) for run in runs]):.3f}"
            for at, measure in measures
        )
        table.append([name, *means])
        print(*table[-1], file=sys.stderr, flush=True)
    sized = [f"{name} ({rows.sum():,})" for name, rows in groups.items()]
    print(markdown_table(["Model", f"All trials ({len(trials):,})", "Text alone", *sized, "Criteria"], table))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
