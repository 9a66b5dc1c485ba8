"""An encoder's vocabulary against the words of eligibility criteria: measure the fit, or make one that fits."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import torch
from tokenizers.models import WordPiece
from transformers import BertTokenizer

from amendpp.errors import InputError

_WHOLE_WORD_SHARE = 0.6


def coverage(tokenizer: Any, texts: Iterable[str]) -> float:
    """The share of the distinct words of `texts`, in lower case, that the tokenizer keeps whole."""
    words = sorted({word for text in texts for word in re.findall(r"[^\W\d_]+", text.lower())})
    encoded = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"] if words else []
    return sum(len(ids) == 1 and ids[0] != tokenizer.unk_token_id for ids in encoded) / max(len(words), 1)


def _count_words(tokenizer: Any, texts: Iterable[str]) -> Counter[str]:
    """The words of `texts`, cut and cased as a WordPiece tokenizer does before it looks them up."""
    cut = tokenizer.backend_tokenizer.pre_tokenizer.pre_tokenize_str
    words: Counter[str] = Counter()
    for chunk, count in Counter(chunk for text in texts for chunk in text.split()).items():
        for word, _ in cut(_normalized(tokenizer, chunk)):
            words[word] += count
    return words


def refit_vocabulary(model: Any, tokenizer: Any, texts: Iterable[str], size: int) -> Any:
    """Give a masked language model a vocabulary of `size` tokens for `texts`, and return its new tokenizer.

    The commonest words become whole tokens, and the rest is the old pieces that other words need most. A new token
    starts as the mean of its old pieces.
    """
    splitter = tokenizer.backend_tokenizer.model
    if not isinstance(splitter, WordPiece):
        raise InputError("only a WordPiece vocabulary, such as BERT's, can be refitted")
    old = tokenizer.get_vocab()
    words = _count_words(tokenizer, texts)
    spelled = {word: [piece.value for piece in splitter.tokenize(word)] for word in words}
    letters = {letter for word in words for letter in word if letter < "⸀"}
    # With every letter, alone and within a word, no word becomes unknown.
    tokens = dict.fromkeys(sorted(tokenizer.all_special_tokens, key=old.__getitem__))
    tokens |= dict.fromkeys(
        sorted(
            old.keys() & {*letters, *(f"##{letter}" for letter in letters if letter.isalnum() or not letter.isascii())}
        )
    )
    if len(tokens) > size:
        raise InputError(f"the letters of these texts alone need a vocabulary of {len(tokens):,}, not {size:,}")
    common = [
        word for word, _ in words.most_common() if word not in tokens and tokenizer.unk_token not in spelled[word]
    ]
    tokens |= dict.fromkeys(common[: int((size - len(tokens)) * _WHOLE_WORD_SHARE)])
    needed: Counter[str] = Counter()
    for word in common:
        needed.update(dict.fromkeys(() if word in tokens else spelled[word], words[word]))
    tokens |= dict.fromkeys([piece for piece, _ in needed.most_common() if piece not in tokens][: size - len(tokens)])

    weights = model.get_input_embeddings().weight.detach()
    rows = torch.stack(
        [
            _mean_row(weights[[old[piece] for piece in ([token] if token in old else spelled[token])]])
            for token in tokens
        ]
    )
    model.resize_token_embeddings(len(tokens), mean_resizing=False)
    with torch.no_grad():
        model.get_input_embeddings().weight.copy_(rows)
        if (bias := model.get_output_embeddings().bias) is not None:
            bias.zero_()
    refitted = BertTokenizer(
        vocab={token: number for number, token in enumerate(tokens)},
        do_lower_case=_normalized(tokenizer, "A") == "a",
        model_max_length=tokenizer.model_max_length,
    )
    model.config.pad_token_id = refitted.pad_token_id
    return refitted


def _normalized(tokenizer: Any, text: str) -> str:
    normalizer = tokenizer.backend_tokenizer.normalizer
    return normalizer.normalize_str(text) if normalizer else text


def _mean_row(rows: torch.Tensor) -> torch.Tensor:
    """The mean, as long as its rows are: a plain mean of unrelated pieces is too short to be noticed."""
    mean = rows.mean(dim=0)
    return mean * rows.norm(dim=1).mean() / mean.norm().clamp(min=1e-9)
