"""Tiny real encoders with random weights, and tokenizers learned from the demo trials."""

import tokenizers
import transformers
from tokenizers import models, pre_tokenizers, processors, trainers

from amendpp.records import read_versions
from tests.support import DEMO

SPECIAL = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}
_SIZE = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
_NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
_IDS = {"pad_token_id": 0, "bos_token_id": 2, "cls_token_id": 2, "eos_token_id": 3, "sep_token_id": 3}
ARCHITECTURES = {
    "bert": _SIZE | _NO_DROPOUT,
    "distilbert": {"dim": 16, "n_layers": 1, "n_heads": 2, "hidden_dim": 32, "dropout": 0.0, "attention_dropout": 0.0},
    "longformer": _SIZE | _NO_DROPOUT | _IDS | {"attention_window": 8},
    "modernbert": _SIZE | _IDS,
}


def make_tokenizer(kind="WordPiece"):
    backend = tokenizers.Tokenizer(getattr(models, kind)(**{} if kind == "Unigram" else {"unk_token": "[UNK]"}))
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer() if kind == "WordPiece" else pre_tokenizers.ByteLevel()
    unknown = {"unk_token": "[UNK]"} if kind == "Unigram" else {}
    trainer = getattr(trainers, f"{kind.replace('BPE', 'Bpe')}Trainer")(
        vocab_size=2000, special_tokens=[*SPECIAL.values()], show_progress=False, **unknown
    )
    backend.train_from_iterator(
        (version.eligibility_criteria for version in read_versions(DEMO / "histories.csv")), trainer
    )
    backend.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=48, **SPECIAL)


def save_encoder(folder, architecture="bert"):
    tokenizer = make_tokenizer()
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), max_position_embeddings=64, **ARCHITECTURES[architecture]
    )
    config.initializer_range = 0.2  # with the usual 0.02, a model this small gives all texts the same score in fp32
    transformers.set_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
