import re
from pathlib import Path

import pytest
import spacy

from benchmarks.gpu import Measured, main
from spacy_crfae.corpus.reading import read_docs, write_docs

STARTER = Path(__file__).parents[2] / "assets" / "starter"


@pytest.mark.parametrize("gpu", [-1, pytest.param(0, marks=pytest.mark.gpu)])
def test_both_systems_are_trained_and_timed(tmp_path, capsys, gpu):
    for split in ("train", "dev", "test"):
        docs = list(read_docs(STARTER / f"{split}.conll", spacy.blank("en")))
        write_docs(docs[:5], tmp_path / f"{split}.spacy")
    small = {"vectors": "none", "steps": 2, "rival": "efficiency", "rival_steps": 2}
    try:
        main(tmp_path, "baseline", gpu, output=tmp_path, **small)
    finally:
        spacy.require_cpu()
    lines = re.findall(r"^(\w+): trained in .* times ner's$", capsys.readouterr().out, re.M)
    assert lines == ["baseline", "ner"]
    assert spacy.load(tmp_path / "ner/model-best").pipe_names == ["tok2vec", "ner"]


def test_the_time_to_a_score_is_that_of_the_first_evaluation_to_reach_it():
    curve = [{"step": 100 * i, "dev_f": f} for i, f in enumerate([0, 0.9, 0.95, 0.93, 0.96])]
    measured = Measured(curve, training_seconds=60, test_f=0.9, words_per_second=1)
    assert measured.time_to(94) == "dev F1 reached 94 at step 200, near 30 s"
    assert measured.time_to(97) == "dev F1 never reached 97"
