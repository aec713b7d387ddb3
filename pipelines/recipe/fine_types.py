"""Text that is marked with fine entity types, as further targets for the student.

Each file has a head of its own, since its `O` only means none of its own types.
"""

from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import ENT_TYPE
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.corpus.reading import annotation_files, read_docs
from spacy_crfae.corpus.report import Report
from spacy_crfae.corpus.splitting import copy_words, split_sentences
from spacy_crfae.features.precomputed import attach_targets

PREFIX = "types_"  # of each feature's name
_TARGET = {
    "@misc": "spacy-crfae.AttributeFeature.v1",
    "attr": "ENT_TYPE",
    "role": "target",
    "weight": 20.0,  # a sentence's mean, so that a token counts about as much as in the CRF
    "from_context": False,
    "precomputed": True,
}


def read_fine_types(folder: Path, nlp: Language) -> tuple[dict[str, Any], list[Doc]]:
    """Return each file's feature, and the sentences with their targets and no entities."""
    features, docs = {}, []
    for number, path in enumerate(annotation_files(folder, Report())):
        features[name := f"{PREFIX}{number}"] = dict(_TARGET)
        for typed in (one for doc in read_docs(path, nlp) for one in split_sentences(doc)):
            docs.append(copy_words(typed))
            attach_targets(
                docs[-1], {name: typed.to_array(ENT_TYPE) + np.uint64(1)}
            )  # 0 is unknown
    return features, docs
