"""How text is cut up.

The CRF decodes *segments*: sentences or, where those are unknown, paragraphs. The network reads
*runs*: a whole segment, or overlapping windows of a long one, whose scores are joined again before
decoding, so that no cut splits an entity. Whitespace tokens are in neither.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from spacy.attrs import IS_SPACE, SENT_START
from spacy.tokens import Doc

from spacy_crfae.batch import first_indices, offsets_within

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
        block_starts = np.flatnonzero(np.diff(self.blocks, prepend=-1))
        fresh = np.diff(self.scored_starts[block_starts] // BLOCK, prepend=-1) > 0
        for start, end in pairwise([*block_starts[fresh], len(self.blocks)]):
            yield Windows(*(column[start:end] for column in vars(self).values()))


def visible_tokens(doc: Doc) -> np.ndarray:
    return np.flatnonzero(doc.to_array(IS_SPACE) == 0)


def sentence_starts(doc: Doc) -> np.ndarray:
    return doc.to_array(SENT_START) == 1


def segment_starts(doc: Doc, visible: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Boolean [visible]: where a blank line, or a token flagged in `cuts`, begins a segment."""
    starts = np.diff(np.cumsum(cuts)[visible], prepend=-1) > 0
    for gap in np.flatnonzero(np.diff(visible) > 1).tolist():
        spaces = "".join(doc[i].text for i in range(visible[gap] + 1, visible[gap + 1]))
        if len(f"{spaces}.".splitlines()) > 2 or "\N{PARAGRAPH SEPARATOR}" in spaces:
            starts[gap + 1] = True
    return starts


def lengths_between(starts: np.ndarray) -> np.ndarray:
    return np.diff(np.flatnonzero(starts), append=len(starts))


def plan_windows(segment_lengths: np.ndarray, doc_lengths: np.ndarray) -> Windows:
    counts = -(-segment_lengths // WINDOW)
    lefts = np.repeat(first_indices(segment_lengths), counts)
    rights = np.repeat(np.cumsum(segment_lengths), counts)
    starts = lefts + WINDOW * offsets_within(counts)
    ends = np.minimum(starts + WINDOW, rights)
    in_doc = offsets_within(doc_lengths)[starts]
    new_block = (in_doc == 0) | (np.diff(in_doc // BLOCK, prepend=0) != 0)
    return Windows(
        starts=np.maximum(starts - MARGIN, lefts),
        ends=np.minimum(ends + MARGIN, rights),
        scored_starts=starts,
        scored_ends=ends,
        blocks=np.cumsum(new_block) - 1,
    )
