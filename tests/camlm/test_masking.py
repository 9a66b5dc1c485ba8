import pytest
import torch
from datasets import load_dataset
from transformers import AutoModelForMaskedLM, Trainer, TrainingArguments

from amendpp import CAMLMDataCollator, InputError
from amendpp.camlm import pretraining_rows
from amendpp.camlm.pairs import unstable_tokens, version_pairs
from tests.encoders import make_tokenizer
from tests.support import DRAFT


@pytest.fixture(scope="module")
def tokenizer():
    return make_tokenizer()


def test_pairs():
    assert version_pairs(["a", "b", "a", "c"], "camlm") == [("a", "c"), ("b", "c")]
    assert version_pairs(["a", "b", "c"], "span-mlm") == [("a", "b"), ("b", "c")]
    assert version_pairs(["a", "b"], "mlm") == version_pairs(["a"], "camlm") == [("a", "a")]


@pytest.mark.parametrize("kind", ["WordPiece", "BPE", "Unigram"])
def test_only_deleted_and_replaced_tokens_are_unstable(kind):
    tokenizer = make_tokenizer(kind)

    def unstable(new, **options):
        ids, mask = unstable_tokens(DRAFT, new, tokenizer, **options)
        return "".join(
            tokenizer.convert_ids_to_tokens([token for token, flag in zip(ids, mask, strict=True) if flag])
        ).replace("Ġ", "")

    assert unstable(DRAFT.replace("65", "40") + "\n- Asthma") == "65"
    assert "diabetes" in unstable(DRAFT.replace("- Type 2 diabetes\n", ""))
    moved = "Inclusion criteria:\n1. Type 2 diabetes\n2. Age 18 to 65 years\nExclusion criteria:\n1. Pregnancy"
    assert unstable(moved) == ""
    assert unstable(moved, paper=True) != ""


def test_long_texts_are_diffed_whole_and_windowed(tokenizer):
    old = "Age 18 to 40 years " * 30 + "Pregnancy"
    trials = load_dataset("amendpp", "demo", split="train[:1]").map(
        lambda _: {"versions": [{"eligibility_criteria": text} for text in (old, old[:-10])]}
    )
    rows = pretraining_rows(trials, tokenizer, max_length=32)
    assert max(rows["length"]) <= 32
    assert all((ids[0], ids[-1]) == (2, 3) for ids in rows["input_ids"])
    assert [token for ids in rows["input_ids"] for token in ids[1:-1]] == tokenizer(old)["input_ids"][1:-1]
    assert [sum(mask) for mask in rows["change_mask"]] == [0] * (len(rows) - 1) + [1]
    assert pretraining_rows(trials, tokenizer, max_length=32, paper=True)["change_mask"] == [[0] * 32]


def test_the_batch_in_the_docstring(tokenizer):
    rows = [
        {"input_ids": [2, 7, 8, 3], "change_mask": [1, 0, 1, 1]},
        {"input_ids": [2, 9, 3], "change_mask": [0, 1, 0]},
    ]
    assert {name: tensor.tolist() for name, tensor in CAMLMDataCollator(tokenizer, 1, 0)(rows).items()} == {
        "input_ids": [[2, 7, 4, 3], [2, 4, 3, 0]],  # [CLS] and [SEP] stay, though the first row flags them
        "attention_mask": [[1, 1, 1, 1], [1, 1, 1, 0]],
        "labels": [[-100, -100, 8, -100], [-100, 9, -100, -100]],
    }


def test_rates_seeds_and_never_nothing(tokenizer):
    rows = [{"input_ids": [9] * 1000, "change_mask": [1] * 500 + [0] * 500}] * 100
    masked = (CAMLMDataCollator(tokenizer, seed=1)(rows)["labels"] != -100).float()
    assert (masked[:, :500].mean(), masked[:, 500:].mean()) == pytest.approx((0.8, 0.05), abs=0.006)
    again = CAMLMDataCollator(tokenizer, seed=1)
    assert [torch.equal(again(rows)["labels"] != -100, masked.bool()) for _ in range(2)] == [True, False]
    batch = CAMLMDataCollator(tokenizer, 0, 0)([{"input_ids": [2, 9, 3, 0], "change_mask": [0] * 4}])
    assert (batch["labels"].tolist(), batch["attention_mask"].tolist()) == ([[-100, 9, -100, -100]], [[1, 1, 1, 0]])


def test_errors_say_what_to_do(tokenizer, encoder):
    rows = pretraining_rows(load_dataset("amendpp", "demo", split="train"), tokenizer, max_length=32)
    model = AutoModelForMaskedLM.from_pretrained(encoder)
    with pytest.raises(InputError, match="remove_unused_columns=False"):
        Trainer(model, TrainingArguments("out", use_cpu=True), CAMLMDataCollator(tokenizer), rows).train()
    maskless = make_tokenizer()
    maskless.mask_token = None
    with pytest.raises(InputError, match="no mask token"):
        CAMLMDataCollator(maskless)
