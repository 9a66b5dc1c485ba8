import re
from pathlib import Path

import pytest
import torch
from datasets import load_dataset
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

from amendpp import CAMLMDataCollator
from amendpp.camlm import pretraining, pretraining_rows
from amendpp.camlm.pretraining import masked_lm_trainer, pretrain
from amendpp.modeling.checkpoints import trained_ids
from amendpp.modeling.trainer import Schedule
from tests.encoders import ARCHITECTURES, save_encoder
from tests.support import torchrun


def distance(first, second):
    weights = [load_file(Path(folder, "model.safetensors")) for folder in (first, second)]
    return sum((weights[0][name] - weights[1][name]).square().sum() for name in weights[0]).sqrt()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_fast_loss_and_its_gradients_equal_the_stock_ones(architecture):
    folder = save_encoder("encoder", architecture)
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    rows = pretraining_rows(load_dataset("amendpp", "demo", split="train[:4]"), tokenizer, max_length=40)
    with masked_lm_trainer(
        model, rows, CAMLMDataCollator(tokenizer, seed=0), Schedule(), Path("out"), arguments={"bf16": False}
    ) as trainer:
        fast = trainer.compute_loss(model, trainer.data_collator(rows.to_list()))
    stock = model(**CAMLMDataCollator(tokenizer, seed=0)(rows.to_list())).loss
    embeddings = model.get_input_embeddings().weight
    assert fast.item() == pytest.approx(stock.item(), abs=1e-5)
    torch.testing.assert_close(torch.autograd.grad(fast, embeddings), torch.autograd.grad(stock, embeddings))


def test_one_process_accumulation_and_two_processes_train_alike(encoder):
    # Eight rows to a step either way, with masks that need no random numbers.
    rows = load_dataset("amendpp", "demo", split="train[:8]")
    Path("data").mkdir()
    rewritten = [[{"eligibility_criteria": text} for text in (row["brief_title"], "Adults")] for row in rows]
    rows.remove_columns("versions").add_column("versions", rewritten).to_parquet("data/train.parquet")
    options = {"encoder": encoder, "p_span": 1, "p_low": 0, "epochs": 4, "learning_rate": 0.01}
    losses = [
        pretrain(name, "data", "default", **options, **steps)
        for name, steps in {"whole": {"batch_size": 8}, "parts": {"batch_size": 2, "accumulation": 4}}.items()
    ]
    Path("two.py").write_text(
        "from amendpp.camlm.pretraining import pretrain; from amendpp.modeling.sharding import processes\n"
        f"loss = pretrain('two', 'data', 'default', batch_size=2, accumulation=2, **{options!r})\n"
        "processes().print(processes().num_processes, loss)"
    )
    world_size, loss = torchrun("two.py").split()[-2:]
    assert world_size == "2"
    assert [losses[1], float(loss)] == pytest.approx([losses[0]] * 2, rel=0.01)
    assert max(distance("whole", "parts"), distance("whole", "two")) < 0.1 * distance("whole", encoder)


def test_a_stopped_run_resumes_to_the_same_weights(encoder, monkeypatch):
    class Stops(CAMLMDataCollator):
        calls, limit = 0, 9

        def __call__(self, rows):
            Stops.calls += 1
            if Stops.calls == Stops.limit:
                raise KeyboardInterrupt
            return super().__call__(rows)

    options = {
        "config": "demo",
        "encoder": encoder,
        "epochs": 2,
        "batch_size": 8,
        "save_steps": 3,
        "learning_rate": 0.01,
        "p_span": 1,
        "p_low": 1,
    }
    monkeypatch.setattr(pretraining, "CAMLMDataCollator", Stops)
    with pytest.raises(KeyboardInterrupt):
        pretrain("resumed", **options)
    Stops.calls, Stops.limit = 0, None
    pretrain("resumed", **options)
    resumed_calls, Stops.calls = Stops.calls, 0
    pretrain("unbroken", **options)
    assert resumed_calls < Stops.calls
    assert distance("resumed", "unbroken") < 1e-3 * distance("unbroken", encoder)
    assert not list(Path("resumed").glob(".*"))


@pytest.mark.parametrize("objective", ["camlm", "span-mlm", "mlm"])
def test_the_command_sees_only_the_training_split(run, encoder, objective, capsys):
    assert run("pretrain", "--config=demo", "--encoder", encoder, "--objective", objective, "--epochs=1", "-o", "out")[
        :2
    ] == (0, "")
    assert trained_ids(AutoConfig.from_pretrained("out")) == set(
        load_dataset("amendpp", "demo", split="train")["nct_id"]
    )
    card = Path("out/README.md").read_text()
    assert str(Path(encoder).parent) not in card + Path("out/config.json").read_text()
    exec(re.search(r"```python\n(.*?)```", card, re.DOTALL)[1].replace("path/to/this/model", "out"))
    assert 0 < float(capsys.readouterr().out) < 1
