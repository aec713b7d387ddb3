"""One contextual vector for each word: the mean over its pieces of some layers' sum."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

MAX_WORD_LENGTH = 100
# A CPU is fastest while a pass stays in its cache, and a GPU needs many pieces to be busy.
_PIECES_AT_ONCE, _PIECES_AT_ONCE_ON_A_GPU = 1_024, 16_384
_OVERLAP_SHARE = 0.08


def encode_words(
    tokenizer: Any, encoder: Any, texts: list[list[str]], *, layers: list[int], window: int
) -> Tensor:
    """[words of all texts, width]. A word with no piece gets NaN.

    Long texts are read in overlapping windows that count pieces, so nothing is cut off.
    """
    # RoBERTa keeps two of its positions for padding.
    positions = getattr(encoder.config, "max_position_embeddings", window + 2) - 2
    window = min(window, positions, tokenizer.model_max_length)
    pieces = tokenizer(
        [[word[:MAX_WORD_LENGTH] for word in words] for words in texts],
        is_split_into_words=True,
        truncation=True,
        max_length=window,
        stride=int(_OVERLAP_SHARE * window),
        return_overflowing_tokens=True,
    )
    firsts = [0, *accumulate(map(len, texts))]
    spare = firsts[-1]  # the row for padding and special pieces
    totals = torch.zeros(spare + 1, encoder.config.hidden_size, device=encoder.device)
    counts = torch.zeros(spare + 1, device=encoder.device)
    most = _PIECES_AT_ONCE if encoder.device.type == "cpu" else _PIECES_AT_ONCE_ON_A_GPU
    for group in _of_like_length(pieces["input_ids"], most):
        ids, owners = [], []
        for index in group:
            first = firsts[pieces["overflow_to_sample_mapping"][index]]
            ids.append(pieces["input_ids"][index])
            owners.append([spare if i is None else first + i for i in pieces.word_ids(index)])
        states = encoder(
            input_ids=_padded(ids, tokenizer.pad_token_id or 0, encoder.device),
            attention_mask=_padded([[1] * len(row) for row in ids], 0, encoder.device),
            output_hidden_states=True,
        ).hidden_states  # the embeddings, then each layer's [windows, pieces, width]
        rows = _padded(owners, spare, encoder.device).flatten()
        summed = torch.stack([states[i].float() for i in layers]).sum(0)
        totals.index_add_(0, rows, summed.flatten(0, 1))
        counts.index_add_(0, rows, counts.new_ones(len(rows)))
    means = totals / counts.clamp(min=1)[:, None]
    return means.masked_fill(counts[:, None] == 0, torch.nan)[:spare]


def _of_like_length(windows: list[list[int]], most: int) -> Iterator[list[int]]:
    group: list[int] = []
    for index in sorted(range(len(windows)), key=lambda index: -len(windows[index])):
        longest = len(windows[group[0]]) if group else 0
        if longest * (len(group) + 1) > most or len(windows[index]) < 0.75 * longest:
            yield group
            group = []
        group.append(index)
    yield group


def _padded(rows: list[list[int]], padding: int, device: torch.device) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [padding] * (longest - len(row)) for row in rows], device=device)
