from email import message_from_string
from importlib.metadata import distribution

from build_wheels import slim_metadata
from packaging.requirements import Requirement


def test_the_slim_distribution_lacks_only_what_prediction_does_not_need():
    ours = distribution("spacy-crfae")
    text = ours.read_text("METADATA") or ours.read_text("PKG-INFO")
    full, slim = message_from_string(text), message_from_string(slim_metadata(text))

    def needs(metadata, extra=""):
        lines = map(Requirement, metadata.get_all("Requires-Dist"))
        return {
            one.name for one in lines if not one.marker or one.marker.evaluate({"extra": extra})
        }

    assert (slim["Name"], slim.get_payload()) == ("spacy-crfae-slim", full.get_payload())
    heavy = {"torch", "scikit-learn", "scipy", "seqeval", "matplotlib"}
    for_redaction = {"linkify-it-py", "phonenumbers", "python-stdnum"}
    assert needs(full) - needs(slim) == heavy | for_redaction
    assert needs(full, "cuda13") - needs(full) == {"cupy-cuda13x"}
    assert needs(slim, "cuda12") == needs(slim, "cuda13") == needs(slim)
    assert needs(slim, "transformers") == needs(slim) < needs(slim, "parquet")
