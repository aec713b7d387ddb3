"""The licence, the sources and the notices that a pipeline takes over from those it is made of.

They are kept in its meta, so that they go wherever it is saved or packaged.
"""

from pathlib import Path
from typing import Any

import srsly
from spacy import util
from spacy.language import Language

from spacy_crfae.messages import say

# `spacy package` puts the files with these names in a wheel.
NOTICE_FILES = ("LICENSE", "LICENSES_SOURCES")
# Its notice must be kept, but it asks nothing of the licence of what is built on it.
_PERMISSIVE = "MIT"


def pipeline_folder(source: str | Path) -> Path:
    """The folder with the config of a pipeline that is given by its path or its package."""
    if not (str(source).isidentifier() and util.is_package(str(source))):
        return Path(source)
    package = util.get_package_path(str(source))
    return next((path.parent for path in package.glob("*/config.cfg")), package)


def credit(nlp: Language, source: str | Path, *, role: str) -> None:
    """`role` says what was taken from `source`. A file that is no pipeline has nothing to give."""
    if not ((folder := pipeline_folder(source)) / "meta.json").is_file():
        return
    theirs: Any = srsly.read_json(folder / "meta.json")
    ours, licence = nlp.meta, theirs.get("license") or ""
    if licence not in ours["license"] and (role == "weights" or licence != _PERMISSIVE):
        ours["license"] = "; ".join(filter(None, [ours["license"], licence]))
    entry = {
        "name": f"{theirs['lang']}_{theirs['name']} {theirs['version']} ({role})",
        **{key: theirs[key] for key in ("author", "url", "license") if theirs.get(key)},
    }
    inherited = {
        "sources": [entry, *(theirs.get("sources") or [])],
        "notices": _notices(theirs, folder),
    }
    for key, values in inherited.items():
        own = ours.get(key) or []
        ours[key] = [*own, *(one for one in values if one not in own)]


def credit_start(nlp: Language, *, base: str | Path | None, vectors: str | Path | None) -> None:
    earlier = nlp.meta["license"]
    for role, source in {"weights": base, "word vectors": vectors}.items():
        if source is not None:
            credit(nlp, source, role=role)
    if nlp.meta["license"] and (base or nlp.meta["license"] != earlier):
        say(
            f"The new pipeline takes over the licence of what it builds on: {nlp.meta['license']}. "
            "Its meta.json has the sources, and the notices to keep with it."
        )


def write_notices(meta: dict[str, Any], folder: Path) -> None:
    """Write the notices of the meta, after any that the pipeline's owner has put in `folder`."""
    if notices := meta.get("notices"):
        path = folder / NOTICE_FILES[1]
        own = path.read_text(encoding="utf-8") if path.is_file() else ""
        parts = [own, *(notice for notice in notices if notice not in own)]
        path.write_text("\n".join(filter(None, parts)), encoding="utf-8")


def _notices(meta: dict[str, Any], folder: Path) -> list[str]:
    notices = list(meta.get("notices") or [])
    for path in filter(Path.is_file, (folder / name for name in NOTICE_FILES)):
        text = path.read_text(encoding="utf-8", errors="replace")
        for notice in notices:  # which `write_notices` may have put there
            text = text.replace(notice, "")
        notices += [text] * bool(text.strip())
    return notices
