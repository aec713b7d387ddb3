"""The record of the sentences that a component has trained on.

It has a salted digest of each whole sentence. No text can be read from that, but it confirms a
sentence that is guessed, so it is kept out of packages.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.overlap import sentence_keys

READY_NAME = "crfae_core"  # after the language's code
HAS_GOLD = "trained_on_gold"  # in the meta of such a pipeline
_DIGEST_SIZE = 8


@dataclass(kw_only=True)
class TrainedOn:
    """Ask `key in record` with the key of an `overlap.Sentence`."""

    # This is false if the weights have learnt text of which no record was kept.
    is_complete: bool = True
    # This is a hash of all the first sentences, so it is the record's own, and yet a run repeats.
    salt: bytes = b""
    digests: set[bytes] = field(default_factory=set)
    _added: set[int] = field(default_factory=set)  # Docs, which come again in every epoch

    def __contains__(self, key: Any) -> bool:
        return self._digest(key) in self.digests

    def add(self, docs: Iterable[Doc]) -> None:
        by_words = {hash(doc.to_array("ORTH").tobytes()): doc for doc in docs}
        new = [doc for words, doc in by_words.items() if words not in self._added]
        self._added.update(by_words)
        if keys := sorted(sentence_keys(new)):
            self.salt = self.salt or hashlib.blake2b(b"".join(keys), digest_size=16).digest()
            self.digests.update(map(self._digest, keys))

    def to_bytes(self) -> bytes:
        digests = b"".join(sorted(self.digests))
        saved = {"is_complete": self.is_complete, "salt": self.salt, "digests": digests}
        return srsly.msgpack_dumps(saved)

    def from_bytes(self, data: bytes | None) -> None:
        """A pipeline from a package, or of a format before 3, has no record."""
        saved = srsly.msgpack_loads(data or TrainedOn(is_complete=False).to_bytes())
        self.is_complete, self.salt, joined = saved["is_complete"], saved["salt"], saved["digests"]
        self.digests = {joined[i : i + _DIGEST_SIZE] for i in range(0, len(joined), _DIGEST_SIZE)}
        self._added = set()

    def _digest(self, key: bytes) -> bytes:
        return hashlib.blake2b(key, salt=self.salt, digest_size=_DIGEST_SIZE).digest()


def is_ready_pipeline(nlp: Language) -> bool:
    """One that has seen nobody's annotation. What was once taught from it kept its name."""
    is_taught = nlp.config.get("paths", {}).get("train") or nlp.meta.get(HAS_GOLD)
    return nlp.meta["name"] == READY_NAME and not is_taught
