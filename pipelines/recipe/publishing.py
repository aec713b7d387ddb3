"""The trained student, written into the `en_crfae_core` package."""

import shutil
from pathlib import Path

from spacy.language import Language

from spacy_crfae.atomic import atomic_output
from spacy_crfae.pipeline.credits import NOTICE_FILES
from spacy_crfae.pipeline.scrubbing import scrubbed
from spacy_crfae.pipeline.storage import TRAINED_ON

PACKAGE = Path(__file__).parents[1] / "en_crfae_core"
VERSION = "0.1.0"
_SOURCES = [
    {"name": "Wikipedia, Wikinews and other open text", "license": "CC BY-SA 4.0 and others"},
    {"name": "en_core_web_lg (word vectors)", "author": "Explosion", "license": "MIT"},
    {"name": "en_core_web_trf (teacher)", "author": "Explosion", "license": "MIT"},
]
_META = {
    "name": "crfae_core",
    "version": VERSION,
    "description": "A ready English entity recogniser, with a confidence for each entity.",
    "author": "The spacy_crfae project",
    "license": "CC BY-SA 4.0",
    "sources": _SOURCES,
    "spacy_version": ">=3.8.7,<3.9.0",
    # Either distribution serves, and the scores belong with their data in the model card.
    "requirements": [],
    "performance": {},
}


def publish(student: Language, package: Path = PACKAGE) -> None:
    notices = [(PACKAGE / name).read_text(encoding="utf-8") for name in NOTICE_FILES]
    student.meta.update(_META, notices=notices)  # which pipelines that build on it take over
    folder = package / "en_crfae_core" / f"en_crfae_core-{VERSION}"
    with atomic_output(folder) as draft:
        scrubbed(student).to_disk(draft)
        (draft / "crfae_ner" / TRAINED_ON).unlink()
    shutil.copy(folder / "meta.json", folder.parent)
