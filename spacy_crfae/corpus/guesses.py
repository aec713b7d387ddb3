"""The guesses of `suggest` and `audit`, kept apart from what people have annotated.

doccano files uploaded spans as the uploader's own, and its export does not say who has confirmed
a record. So each task lists its guesses under `meta`, which comes back unchanged.
"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from spacy_crfae.corpus.records import Guesses, SpannedText
from spacy_crfae.corpus.source import SourceFile

GUESSES_KEY = "guesses"
UNREVIEWED = "suggestion that nobody is known to have reviewed (--reviewed reads those)"
_NEARLY_ALL = 0.8
_CONFIRMATION_KEYS = ("is_confirmed", "confirmed", "annotation_approver")


def is_suggested(fields: dict[str, Any]) -> bool:
    meta = fields.get("meta")
    return isinstance(meta, dict) and meta.keys() - {GUESSES_KEY} == {"source", "score"}


def compare_with_guesses(record: SpannedText, fields: dict[str, Any]) -> None:
    """Note on a doccano record, before its offsets are corrected, how it stands to our guesses."""
    if not is_suggested(fields):
        return
    record.is_confirmed = any(map(fields.get, _CONFIRMATION_KEYS))
    if not isinstance(listed := fields["meta"].get(GUESSES_KEY), list):
        # doccano gives every record an id, so one without has not been there.
        record.guesses = Guesses.UNLISTED if record.task_id else Guesses.UNCHANGED
        return
    own, guessed = {span[:3] for span in record.entities}, set()
    for guess in listed:
        match guess:
            case [int(start), int(end), str(label)]:
                guessed.add((start, end, label))
    # A project that allows no overlaps drops them on import.
    is_dropped = (any(a < end and start < b for a, b, _ in own) for start, end, _ in guessed - own)
    record.guesses = Guesses.UNCHANGED if own <= guessed and all(is_dropped) else Guesses.CHANGED


def unreviewed_guesses(records: list[SpannedText], file: SourceFile) -> set[SpannedText]:
    """Return the copies to leave out: guesses beside a person's copy, and texts nobody has seen."""
    copies_by_task = defaultdict(list)
    for record in records:
        if record.guesses:
            copies_by_task[record.task_id or id(record), record.text].append(record)
    uploader = _uploader([one for one in records if one.guesses is Guesses.UNLISTED], file)
    left_out = set()
    for copies in copies_by_task.values():
        guessed = [
            one
            for one in copies
            if one.guesses is Guesses.UNCHANGED
            or (one.guesses is Guesses.UNLISTED and one.place.path == uploader)
        ]
        # Only one copy was uploaded, so a second with the same spans is a person's.
        others = [one for one in copies if one not in guessed[:1]]
        if guessed and any(one.entities for one in others):
            file.skip(guessed[0].place, "suggestion that an annotator has reviewed")
            left_out.add(guessed[0])
        elif guessed and not (file.options.reviewed or any(one.is_confirmed for one in copies)):
            file.skip(guessed[0].place, UNREVIEWED)
            left_out.update(copies)
    return left_out


def _uploader(records: list[SpannedText], file: SourceFile) -> Path | None:
    """Where tasks do not list their guesses, find the member's file that holds them.

    Someone who works alone corrects the guesses in place, and then there is none.
    """
    marked = Counter(record.place.path for record in records if record.entities)
    if not marked or len({(one.task_id, one.text) for one in records}) == len(records):
        return None
    most = max(marked.values())
    fullest = [path for path, count in marked.items() if count >= _NEARLY_ALL * most]
    likely = [path for path in fullest if path.stem == "admin"] or fullest
    if len(likely) > 1 and not file.options.reviewed:
        raise file.error(
            None,
            f"one of {', '.join(path.name for path in likely)} holds the suggestions that were "
            "uploaded to doccano. Rename it to admin.jsonl or, if none does, add --reviewed.",
        )
    return likely[0] if len(likely) == 1 else None
