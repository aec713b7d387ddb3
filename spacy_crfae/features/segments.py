"""How text is cut up.

The CRF decodes *segments*: sentences or, where those are unknown, paragraphs. The network reads
*runs*: a whole segment, or overlapping windows of a long one, whose scores are joined again before
decoding, so that no cut splits an entity. Whitespace tokens are in neither.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, SENT_START
from spacy.tokens import Doc

from spacy_crfae.batch import changes, first_indices, offsets_within
from spacy_crfae.features.tokens import Tokens

WINDOW = 256  # tokens scored in one run
MARGIN = 32  # tokens of context on each side of a window
BLOCK = 2048  # a document's words are pooled within stretches of about this many tokens


@dataclass(frozen=True)
class Windows:
    """One entry a run, in token positions."""

    starts: np.ndarray
    ends: np.ndarray
    scored_starts: np.ndarray
    scored_ends: np.ndarray
    blocks: np.ndarray  # numbered from 0, rising

    def chunks(self) -> Iterator["Windows"]:
        """Whole blocks, about `BLOCK` tokens at a time, which bounds the network's memory."""
        block_starts = changes(self.blocks).nonzero()[0]
        fresh = changes(self.scored_starts[block_starts] // BLOCK)
        for start, end in pairwise([*block_starts[fresh], len(self.blocks)]):
            yield Windows(*(column[start:end] for column in vars(self).values()))


def visible_tokens(doc: Doc) -> np.ndarray:
    return np.flatnonzero(doc.to_array(IS_SPACE) == 0)


def sentence_starts(doc: Doc) -> np.ndarray:
    return doc.to_array(SENT_START) == 1


def segment_starts(tokens: Tokens, cuts: np.ndarray) -> np.ndarray:
    """Boolean [visible]: where a Doc, a blank line, or a token flagged in `cuts` begins one."""
    starts = changes(cuts.cumsum()[tokens.visible] + tokens.owners(tokens.visible))
    if len(tokens.visible) < len(cuts):
        starts[_after_blank_lines(tokens)] = True
    return starts


def _after_blank_lines(tokens: Tokens) -> np.ndarray:
    gaps = np.flatnonzero(np.diff(tokens.visible) > 1)
    firsts, ends = tokens.visible[gaps] + 1, tokens.visible[gaps + 1]
    ids, examples, kinds = np.unique(tokens[ORTH][firsts], return_index=True, return_inverse=True)
    texts = tokens.strings(ids, firsts[examples])
    is_blank = np.array(list(map(_has_blank_line, texts)), dtype=bool)[kinds]
    for gap in np.flatnonzero(ends - firsts > 1):  # which no tokenizer of spaCy's makes
        places = np.arange(firsts[gap], ends[gap])
        is_blank[gap] = _has_blank_line("".join(tokens.strings(tokens[ORTH][places], places)))
    return gaps[is_blank] + 1


def _has_blank_line(spaces: str) -> bool:
    return len(f"{spaces}.".splitlines()) > 2 or "\N{PARAGRAPH SEPARATOR}" in spaces


def lengths_between(starts: np.ndarray) -> np.ndarray:
    bounds = np.concatenate([starts.nonzero()[0], [len(starts)]])
    return bounds[1:] - bounds[:-1]


def plan_windows(segment_lengths: np.ndarray, doc_lengths: np.ndarray) -> Windows:
    counts = -(-segment_lengths // WINDOW)
    lefts = first_indices(segment_lengths).repeat(counts)
    rights = segment_lengths.cumsum().repeat(counts)
    starts = lefts + WINDOW * offsets_within(counts)
    ends = np.minimum(starts + WINDOW, rights)
    in_doc = offsets_within(doc_lengths)[starts]
    new_block = (in_doc == 0) | changes(in_doc // BLOCK)
    return Windows(
        starts=np.maximum(starts - MARGIN, lefts),
        ends=np.minimum(ends + MARGIN, rights),
        scored_starts=starts,
        scored_ends=ends,
        blocks=new_block.cumsum() - 1,
    )
