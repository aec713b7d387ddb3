from pathlib import Path

import spacy
import srsly
from spacy.cli.package import package

from spacy_crfae import __version__


def test_a_package_admits_later_releases(tmp_path):
    package(Path(__file__).parents[1] / "fixtures" / "format_1", tmp_path, create_sdist=False)
    meta = srsly.read_json(next(tmp_path.glob("*/meta.json")))
    ours = [line for line in meta["requirements"] if "crfae" in line]
    assert ours == [f"spacy-crfae>={__version__}"]


def test_a_transformer_adds_its_extra_and_other_requirements_stay():
    nlp = spacy.blank("xx", meta={"requirements": ["pymorphy3>=1"]})
    encoder = {"@architectures": "spacy-crfae.Transformer.v1"}
    model = {"@architectures": "spacy-crfae.BiLSTMCRF.v1", "tok2vec": encoder}
    nlp.add_pipe("crfae_ner", config={"model": model})
    nlp.add_pipe("crfae_ner", "second")
    assert nlp.meta["requirements"] == ["pymorphy3>=1", f"spacy-crfae[transformers]>={__version__}"]
