import numpy as np
import torch
from torch.nn.utils.rnn import pack_sequence

from spacy_crfae.batch import first_indices, offsets_within, time_major


def test_positions_skip_empty_sequences():
    lengths = np.array([2, 0, 3, 1])
    assert first_indices(lengths).tolist() == [0, 2, 2, 5]
    assert offsets_within(lengths).tolist() == [0, 1, 0, 1, 2, 0]


def test_time_major_is_the_order_of_a_packed_sequence():
    random = np.random.default_rng(0)
    for _ in range(20):
        lengths = random.integers(1, 6, size=random.integers(1, 8))
        sequences = torch.arange(lengths.sum()).split(lengths.tolist())
        packed = pack_sequence(sorted(sequences, key=len, reverse=True))
        order, step_sizes = time_major(lengths)
        assert order.tolist() == packed.data.tolist()
        assert step_sizes.tolist() == packed.batch_sizes.tolist()
