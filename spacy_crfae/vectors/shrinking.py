"""A vector table made smaller: narrower, with fewer rows, or to fit a number of megabytes."""

import math
import warnings
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from spacy_crfae.errors import InputError
from spacy_crfae.vectors.codecs import N_CENTROIDS, ByteRows, ProductRows, in_blocks
from spacy_crfae.vectors.table import VectorTable

PCA_ROWS = 100_000
_KMEANS_ROWS = 25_000
_RANKED_ROWS = 5_000  # the order of a smaller table cannot be judged
_FILE_OVERHEAD = 4_000  # bytes of headers
_BYTES_A_WORD = 8  # half of a string id, and a row number
# docs/benchmarks.md has the measurements behind these two.
_EXACT_SHARE = 0.15  # of the bytes, for the most frequent rows
_DIMENSIONS_A_BYTE = (2, 3, 4)  # rare rows are dropped before they get coarser than the last


def shrink_table(
    table: VectorTable,
    *,
    width: int | None = None,
    max_rows: int | None = None,
    megabytes: float | None = None,
) -> VectorTable:
    """The earliest `max_rows` vectors on `width` principal axes, in a file of `megabytes`."""
    if megabytes is not None and not 0 < megabytes < math.inf:
        raise InputError(f"The size of the vectors must be above 0 MB; got {megabytes}.")
    if max_rows and max_rows < table.n_vectors:
        table = table.head(max_rows)
    if width and width < table.width:
        rows = np.arange(1, table.n_vectors + 1)
        axes = principal_axes(table.decode(rows[:PCA_ROWS]), width)
        narrow = ByteRows.encode(table.decode(block) @ axes for block in in_blocks(rows))
        table = replace(table, exact=narrow, quantised=None)
    fitted = table if megabytes is None else _fit(table, megabytes)
    if fitted.n_vectors < table.n_vectors and _looks_unranked(table):
        warnings.warn(
            "The table does not seem to list frequent words first, so common words may be among "
            "those that were dropped. Allow more megabytes, or build it again from its source.",
            stacklevel=1,
        )
    return fitted


def principal_axes(sample: np.ndarray, count: int) -> np.ndarray:
    # Not centred, so that a missing vector stays zero.
    return np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :count].copy()


def _looks_unranked(table: VectorTable) -> bool:
    """In any language, frequent words are shorter than most."""
    if table.spellings is None or table.n_vectors < _RANKED_ROWS:
        return False
    lengths = np.diff(np.flatnonzero(table.spellings == ord("\n")), prepend=-1)
    return lengths[table.rows[:-1] <= _RANKED_ROWS // 10].mean() > 0.95 * lengths.mean()


def _fit(table: VectorTable, megabytes: float) -> VectorTable:
    budget = megabytes * 1e6 - _FILE_OVERHEAD
    if sum(array.nbytes for array in table.to_arrays().values()) <= budget:
        return table
    table = _with_short_keys(table)
    exact_costs = _costs(table, table.width + 4)
    n_exact = _count_within(exact_costs, budget)
    if not n_exact:
        raise InputError(f"{megabytes:g} MB is too little for even one word vector.")
    codebook = (4 * N_CENTROIDS + 8) * (table.width + _DIMENSIONS_A_BYTE[-1])  # at the most
    if n_exact == table.n_vectors or budget < 2 * codebook:
        return table.head(n_exact)
    for dimensions in _DIMENSIONS_A_BYTE:
        n_groups = math.ceil(table.width / dimensions)
        # Each row gets as many bytes as it needs when quantised, and the first get more.
        costs, room = _costs(table, n_groups), budget - codebook
        n_vectors = _count_within(costs, room * (1 - _EXACT_SHARE))
        if n_vectors == table.n_vectors:
            break
    n_exact = min(_count_within(exact_costs - costs, room - costs[n_vectors]), len(table.exact) - 1)
    rows = np.arange(n_exact + 1, n_vectors + 1)
    if not len(rows):
        return table.head(n_vectors)
    sample = table.decode(rows[:: math.ceil(len(rows) / _KMEANS_ROWS)])
    progress = tqdm(list(in_blocks(rows)), desc="Quantising", disable=None, leave=False)
    quantised = ProductRows.encode(map(table.decode, progress), sample, n_groups)
    return replace(table.head(n_vectors), exact=table.exact.head(n_exact + 1), quantised=quantised)


def _with_short_keys(table: VectorTable) -> VectorTable:
    """Keep 32 bits of each key, and no word whose row another case of it would find anyway."""
    keys, rows = table.keys.astype(np.uint32), table.rows
    if table.spellings is not None:
        words = table.words
        title, lower = ([recase(word) for word in words] for recase in (str.title, str.lower))
        is_lower = np.array([a == b for a, b in zip(words, lower, strict=True)])
        is_title = np.array([a == b for a, b in zip(words, title, strict=True)])
        title_rows = np.where(is_title, 0, table.find_exactly(title))
        fallback = np.where(title_rows, title_rows, table.find_exactly(lower))
        is_needed = is_lower | (fallback != rows)
        keys, rows = keys[is_needed], rows[is_needed]
    order = np.lexsort((rows, keys))  # of two words with one short key, the commoner is found
    return replace(table, keys=keys[order], rows=rows[order], spellings=None)


def _costs(table: VectorTable, bytes_a_row: int) -> np.ndarray:
    """[1 + vectors]: the bytes that the first n vectors take, with their words' keys."""
    words = np.bincount(table.rows, minlength=table.n_vectors + 1)
    costs = (bytes_a_row + _BYTES_A_WORD * words).cumsum()
    return costs + table.width + 4 - bytes_a_row  # row 0 is always exact


def _count_within(costs: np.ndarray, budget: float) -> int:
    return max(int(costs.searchsorted(budget, side="right")) - 1, 0)
