"""CAMLM in a plain Trainer: `python pretrain_with_trainer.py ENCODER [CONFIG]`. `amendpp pretrain` is faster."""

import sys

from datasets import load_dataset
from transformers import AutoModelForMaskedLM, AutoTokenizer, Trainer, TrainingArguments

from amendpp import CAMLMDataCollator
from amendpp.camlm import pretraining_rows

encoder, config = sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "demo"
tokenizer = AutoTokenizer.from_pretrained(encoder)
model = AutoModelForMaskedLM.from_pretrained(encoder)
# Without this, Trainer multiplies BERT's loss by the accumulation steps and by the processes.
model.accepts_loss_kwargs = False

trials = load_dataset("amendpp", config, split="train")
trainer = Trainer(
    model,
    TrainingArguments("runs/camlm", num_train_epochs=3, remove_unused_columns=False),
    data_collator=CAMLMDataCollator(tokenizer, p_span=0.8, p_low=0.05),
    train_dataset=pretraining_rows(trials, tokenizer, max_length=min(512, tokenizer.model_max_length)),
    processing_class=tokenizer,
)
print(f"Mean loss: {trainer.train().training_loss:.3f}")
trainer.save_model()
