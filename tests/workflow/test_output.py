import pytest

from spacy_crfae.errors import InputError
from spacy_crfae.workflow.output import training_output


def test_a_failed_training_keeps_the_earlier_model_and_its_own_checkpoint(tmp_path):
    def diverge():
        with training_output(tmp_path) as draft:
            (draft / "model-best").write_text("new")
            raise FloatingPointError("The loss is not finite.")

    (tmp_path / "model-best").write_text("old")
    with pytest.raises(InputError, match=r"not finite.*unfinished-training"):
        diverge()
    assert (tmp_path / "model-best").read_text() == "old"
    assert (tmp_path / "unfinished-training/model-best").read_text() == "new"
