"""How text is cut up.

The CRF decodes *segments*: sentences or, where those are unknown, paragraphs. The network reads
*sequences*: a whole segment, or overlapping windows of a long one, whose scores are joined again
before decoding, so that no cut splits an entity. Only visible tokens are in either.
"""

from dataclasses import dataclass

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc

from spacy_crfae.batch import changes, first_indices, offsets_within
from spacy_crfae.features.tokens import Tokens

WINDOW = 256  # tokens scored in one sequence
MARGIN = 32  # tokens of context on each side of a window
BLOCK = 2048  # a document's words are pooled within stretches of about this many tokens
NO_GAP, WIDE_GAP, LINE_BREAK, BLANK_LINE = range(4)


@dataclass(frozen=True)
class Windows:
    """Each array has an entry for each sequence, and counts in visible tokens."""

    starts: np.ndarray
    ends: np.ndarray
    scored_starts: np.ndarray
    scored_ends: np.ndarray
    blocks: np.ndarray  # numbered from 0, rising

    def chunk_starts(self) -> np.ndarray:
        """The sequences that begin a chunk, which is whole blocks of about `BLOCK` tokens."""
        block_starts = changes(self.blocks).nonzero()[0]
        return block_starts[changes(self.scored_starts[block_starts] // BLOCK)]


def sentence_starts(doc: Doc) -> np.ndarray:
    return doc.to_array(SENT_START) == 1


def segment_starts(tokens: Tokens, cuts: np.ndarray) -> np.ndarray:
    """Boolean [visible]: where a Doc, a blank line, or a token flagged in `cuts` begins one."""
    starts = changes(cuts.cumsum()[tokens.visible] + tokens.owners(tokens.visible))
    return starts | (gaps_before(tokens) == BLANK_LINE)


def gaps_before(tokens: Tokens) -> np.ndarray:
    """[visible]: the kind of whitespace between each token and the one before it in its Doc."""
    kinds = np.full(len(tokens.visible), NO_GAP)
    if len(tokens.visible) == tokens.bounds[-1]:
        return kinds
    gaps = np.flatnonzero(
        (np.diff(tokens.visible) > 1) & (np.diff(tokens.owners(tokens.visible)) == 0)
    )
    firsts, ends = tokens.visible[gaps] + 1, tokens.visible[gaps + 1]
    distinct, numbers = np.unique(tokens.word_numbers[firsts], return_inverse=True)
    kinds[gaps + 1] = np.array([_gap_kind(tokens.words[i]) for i in distinct.tolist()])[numbers]
    for gap in np.flatnonzero(ends - firsts > 1):  # several invisible tokens in a row
        between = tokens.word_numbers[firsts[gap] : ends[gap]].tolist()
        kinds[gaps[gap] + 1] = _gap_kind("".join([tokens.words[i] for i in between]))
    return kinds


def _gap_kind(spaces: str) -> int:
    breaks = len(f"{spaces}.".splitlines()) - 1
    if breaks > 1 or "\N{PARAGRAPH SEPARATOR}" in spaces:
        return BLANK_LINE
    # The token before takes the first space as its own, so two here are three in the text.
    return LINE_BREAK if breaks else WIDE_GAP if "\t" in spaces or "  " in spaces else NO_GAP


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
