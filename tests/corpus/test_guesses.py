import pytest

from spacy_crfae.errors import InputError

TEXT = "Jordan joined Apple in May."
GUESSED = [[0, 6, "GPE"], [14, 19, "ORG"], [23, 26, "PERSON"]]
CORRECTED = [[0, 6, "PERSON"], [14, 19, "ORG"]]
AS_GUESSED = [("Jordan", "GPE"), ("Apple", "ORG"), ("May", "PERSON")]
AS_CORRECTED = [("Jordan", "PERSON"), ("Apple", "ORG")]


def copy(spans, guesses=GUESSED, **fields):
    meta = {"source": "a, line 1", "score": 0.4} | ({} if guesses is None else {"guesses": guesses})
    return {"id": 1, "text": TEXT, "meta": meta, "label": spans, "Comments": [], **fields}


@pytest.fixture
def export(write, read_path, tmp_path):
    def export(members, **options):
        for name, records in members.items():
            write(f"{name}.jsonl", records)
        return read_path(tmp_path, strict=True, **options)

    return export


@pytest.mark.parametrize("reviewed", [False, True])
@pytest.mark.parametrize("uploader", ["ada", "zoe"])
def test_corrections_win_whoever_uploaded_the_guesses(export, uploader, reviewed):
    members = {uploader: [copy(GUESSED)], "bob": [copy(CORRECTED)], "cy": [copy([])]}
    reading = export(members, reviewed=reviewed)
    assert (reading.entities, reading.unannotated) == (AS_CORRECTED, [])


@pytest.mark.parametrize(
    ("members", "options", "entities"),
    [
        ({"admin": [copy(CORRECTED)]}, {}, AS_CORRECTED),
        ({"admin": [copy([])], "bob": [copy([])]}, {}, []),
        ({"admin": [copy(GUESSED)], "bob": [copy(GUESSED)]}, {}, AS_GUESSED),
        ({"admin": [copy(GUESSED, annotation_approver="bob")]}, {}, AS_GUESSED),
        ({"admin": [copy(GUESSED)], "bob": [copy([])]}, {"reviewed": True}, AS_GUESSED),
    ],
    ids=["corrected in place", "all removed", "marked again", "confirmed", "said to be reviewed"],
)
def test_what_a_person_has_seen_is_read(export, members, options, entities):
    reading = export(members, **options)
    assert (len(reading.docs), reading.entities, reading.unannotated) == (1, entities, [])


@pytest.mark.parametrize(
    "members",
    [
        {"all": [copy(GUESSED)]},
        {"admin": [copy(GUESSED)], "bob": [copy([])]},
        {"admin": [copy([], [])], "bob": [copy([], [])]},
        {"admin": [copy(GUESSED, [*GUESSED, [14, 22, "ORG"]])]},
        {"admin": [copy(GUESSED, None)], "bob": [copy([], None)]},
    ],
    ids=["shared", "blank copy", "no guess", "overlap dropped on import", "unlisted"],
)
def test_what_nobody_has_seen_is_not_read(export, members):
    with pytest.raises(InputError, match="nobody is known to have reviewed"):
        export(members)


@pytest.mark.parametrize("uploader", ["admin", "zoe"])
def test_where_tasks_list_no_guesses_the_fullest_file_holds_them(export, uploader):
    members = {
        uploader: [copy(GUESSED, None), copy(GUESSED, None, id=2)],
        "bob": [copy(CORRECTED, None), copy([], None, id=2)],
    }
    reading = export(members)
    assert (len(reading.docs), reading.entities) == (1, AS_CORRECTED)


def test_of_equally_full_files_only_admin_is_taken_for_the_uploader(export, tmp_path):
    with pytest.raises(InputError, match=r"one of ada\.jsonl, bob\.jsonl holds the suggestions"):
        export({"ada": [copy(GUESSED, None)], "bob": [copy(CORRECTED, None)]})
    (tmp_path / "ada.jsonl").rename(tmp_path / "admin.jsonl")
    assert export({}).entities == AS_CORRECTED
