"""Train the encoder of src/consolidate/lessons/comparing on the invented files in audit/, and on nothing else.

usage: python training/audit_encoder.py

It needs `torch` and `transformers`, downloads the model that it starts from, and takes an hour on two cores.
"""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from audit_data import CLASSES, FOLDER, cases_of
from safetensors.numpy import save_file
from tokenizers import Tokenizer, normalizers
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedModel

from consolidate.lessons.comparing.alignment import Alignment
from consolidate.lessons.comparing.chances import by_measures
from consolidate.lessons.comparing.encoder import MOST_TOKENS, TOKENIZER, WEIGHTS
from consolidate.lessons.comparing.excerpts import excerpts
from consolidate.lessons.comparing.measures import measure

BASE = "cross-encoder/nli-deberta-v3-xsmall"
BASE_CLASSES = ("neutral", "entailment", "contradiction")
COMMON_TOKENS = 16_000
PASSES, BATCH, RATE, FIXED_LAYERS = 2, 16, 6e-5, 2
EASY, SHARE_OF_EASY = 0.1, 0.1
"""Of the unrelated pairs to which the measures give less than this chance, few are worth the time."""


class Example(NamedTuple):
    texts: tuple[str, str]
    kind: int


def examples() -> Iterator[Example]:
    chance = random.Random(0)
    for case in (case for path in sorted(FOLDER.glob("*.txt")) for case in cases_of(path)):
        for (one, other), kind in case.labels.items():
            if case.source == "short" or not all(case.lines.whole[at].forms for at in (one, other)):
                continue
            pair = Alignment(case.lines, one, other)
            is_unmarked = case.source == "written" and kind == "neither"
            is_easy = is_unmarked and by_measures([measure(pair)])[0, 0] > 1 - EASY
            if not is_easy or chance.random() < SHARE_OF_EASY:
                yield Example(excerpts(pair), CLASSES.index(kind))


def small_tokenizer(texts: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """Keep the common tokens and those of our files. The rest would be most of the model. Also return their places."""
    whole = Tokenizer.from_pretrained(BASE)
    kept = sorted({*range(COMMON_TOKENS), *(token for text in texts for token in whole.encode(text).ids)})
    saved = json.loads(whole.to_str())
    saved["model"]["vocab"] = [saved["model"]["vocab"][token] for token in kept]
    # Otherwise "[SEP]" in a user's line would be more than text.
    saved["added_tokens"] = []
    for token in saved["model"]["vocab"][:4]:
        token[0] = f" {token[0]}"
    tokenizer = Tokenizer.from_str(json.dumps(saved))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.enable_truncation(MOST_TOKENS)
    tokenizer.enable_padding()
    return tokenizer, kept


def base_model(tokens: Sequence[int]) -> PreTrainedModel:
    """Return the model with only these tokens, only the distances that fit our texts, and our order of classes."""
    whole = AutoModelForSequenceClassification.from_pretrained(BASE)
    middle, classes = whole.config.position_buckets, [whole.config.label2id[name] for name in BASE_CLASSES]
    rows = {
        "deberta.embeddings.word_embeddings.weight": list(tokens),
        "deberta.encoder.rel_embeddings.weight": slice(middle - MOST_TOKENS, middle + MOST_TOKENS),
        "classifier.weight": classes,
        "classifier.bias": classes,
    }
    config = AutoConfig.from_pretrained(
        BASE,
        vocab_size=len(tokens),
        position_buckets=-1,
        max_relative_positions=MOST_TOKENS,
        # Two passes are too few to overfit, so dropout would only cost time.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    model = AutoModelForSequenceClassification.from_config(config)
    model.load_state_dict({name: each[rows.get(name, ...)] for name, each in whole.state_dict().items()})
    return model


def batches(found: Sequence[Example], tokenizer: Tokenizer, seed: int) -> list[list[Example]]:
    """Put examples of about one length together, which spares the padding."""
    chance = random.Random(seed)
    ordered = sorted(found, key=lambda each: len(tokenizer.encode(*each.texts)) + chance.uniform(0, 4))
    cut = [ordered[first : first + BATCH] for first in range(0, len(ordered), BATCH)]
    return chance.sample(cut, len(cut))


def fit(model: PreTrainedModel, tokenizer: Tokenizer, steps: Sequence[Sequence[Example]]) -> None:
    body = model.deberta.encoder
    for part in (model.deberta.embeddings, body.rel_embeddings, body.LayerNorm, body.layer[:FIXED_LAYERS]):
        part.requires_grad_(False)
    trained = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda at: min((at + 1) / 40, 1 - at / len(steps))
    )
    losses = []
    for batch in steps:
        tokens = torch.tensor([each.ids for each in tokenizer.encode_batch([each.texts for each in batch])])
        kinds = torch.tensor([each.kind for each in batch])
        loss = torch.nn.functional.cross_entropy(model(tokens, (tokens > 0).long()).logits, kinds)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if len(losses) % 50 == 0:
            print(f"Step {len(losses)} of {len(steps)}: loss {np.mean(losses[-50:]):.3f}", flush=True)


def save(model: PreTrainedModel, tokenizer: Tokenizer) -> None:
    arrays = {name: each.numpy() for name, each in model.state_dict().items()}
    for name in [name for name, each in arrays.items() if each.ndim == 2]:
        arrays[f"{name}.scale"] = scale = np.abs(arrays[name]).max(axis=1, keepdims=True) / 127 + 1e-12
        arrays[name] = (arrays[name] / scale).round().astype(np.int8)
    save_file(arrays, WEIGHTS)
    tokenizer.save(str(TOKENIZER), pretty=False)


def main() -> None:
    found = list(dict.fromkeys(examples()))
    tokenizer, tokens = small_tokenizer(text for each in found for text in each.texts)
    model = base_model(tokens)
    for seed in range(PASSES):
        fit(model, tokenizer, batches(found, tokenizer, seed))
    save(model, tokenizer)


if __name__ == "__main__":
    main()
