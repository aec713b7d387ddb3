"""What can be worked out from a word alone. Prediction caches it, so it may be large."""

from torch import Tensor, nn

from spacy_crfae.nn.linear import Linear


class WordEncoder(nn.Module):
    """a = ReLU(W x + b). U a joins the BiLSTM's input, and V a is added to its states."""

    def __init__(
        self, *, input_width: int, width: int, output_width: int, state_width: int
    ) -> None:
        super().__init__()
        self.hidden = Linear(input_width, width)
        self.to_input = Linear(width, output_width)
        self.to_states = Linear(width, state_width)

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """[words, input width] -> [words, output width], [words, state width]"""
        hidden = self.hidden(words).relu()
        return self.to_input(hidden), self.to_states(hidden)
