import json
import random
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

import spacy_crfae
from spacy_crfae.errors import InputError
from spacy_crfae.redaction.styles import STYLES

ANN = {"Ann Leeson": "PERSON"}
pytestmark = pytest.mark.filterwarnings("ignore:Nothing is guaranteed")


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("ANN LEESON and ann leeson", "[PERSON] and [PERSON]"),
        ("leeson's dog, Léeson", "[PERSON]'s dog, [PERSON]"),
        ("cv_annleeson2.pdf", "cv_[PERSON]2.pdf"),
        ("C:\\docs\\AnnLeeson.doc @aleeson", "C:\\docs\\[PERSON].doc @[PERSON]"),
        ("an annual lesson", "an annual lesson"),
    ],
)
def test_a_name_is_hidden_wherever_it_recurs(finding, later, expected):
    assert (
        finding(f"Ann Leeson wrote {later}", ANN).redacted("label") == f"[PERSON] wrote {expected}"
    )


def test_a_name_is_hidden_inside_an_address_that_is_left(finding):
    found = finding("Ann Leeson is a.leeson@example.org", ANN, leave=["EMAIL"])
    assert found.redacted("label") == "[PERSON] is a.[PERSON]@example.org"


def test_only_a_persons_name_recurs_in_part_and_no_stop_word_in_lower_case(finding):
    text = "Will left the Bank of Kent. He will bank at BANK OF KENT, WILL says."
    found = finding(text, {"Will": "PERSON", "the Bank of Kent": "ORG"})
    assert found.redacted("label") == "[PERSON] left [ORG]. He will bank at [ORG], [PERSON] says."


def test_a_name_keeps_its_number_and_an_ambiguous_part_gets_its_own(finding):
    text = "Ann Lee, Bob Lee, Oslo; then ann lee, Bob or Lee, OSLO."
    found = finding(text, {"Ann Lee": "PERSON", "Bob Lee": "PERSON", "Oslo": "GPE"})
    assert found.redacted("numbered") == (
        "[PERSON 1], [PERSON 2], [GPE 1]; then [PERSON 1], [PERSON 2] or [PERSON 3], [GPE 1]."
    )


def test_a_mask_keeps_offsets_and_lines(finding):
    text = "To Zoe\u0308 Ray\nKing &amp; co"
    assert finding(text, {"Zoe\u0308 Ray\nKing": "PERSON"}).redacted("mask") == (
        "To ████████\n████ &amp; co"
    )


def test_quotation_marks_around_a_name_stay(finding):
    assert (
        finding('Ask "Ann", then', {'"Ann",': "PERSON"}).redacted("label") == 'Ask "[PERSON]", then'
    )


def test_hide_chooses_labels_and_leaves_the_rules_on(finding):
    text = "Ann Leeson of Oslo, on 212-555-0143"
    found = finding(text, {**ANN, "Oslo": "GPE"}, hide=["GPE"])
    assert found.redacted("label") == "Ann Leeson of [GPE], on [PHONE]"


@pytest.mark.parametrize("seed", range(15))
def test_the_scores_say_just_what_each_threshold_hides(finding, seed):
    """Calibration reads the scores, and its guarantee rests on this."""
    rng, words = random.Random(seed), ["Ann", "Lee", "Acme", "Bank", "Oslo", "Kent", "of", "cat"]
    text = " ".join(rng.choices([*words, "LEE", "acme_x.pdf", ",", "<b>", "</b>"], k=60))
    names = {
        word: (rng.choice(["PERSON", "ORG"]), rng.choice([0.005, 0.05, 0.3, 0.6, 0.95]))
        for word in words
        if word in text
    }
    scores = finding(text, names, threshold=0.0).scores()
    is_letter = np.array([one.isalpha() for one in text])
    for threshold in (0.002, 0.04, 0.2, 0.5, 0.9):
        masked = finding(text, names, threshold=threshold).redacted("mask")
        is_hidden = np.array([one == "█" for one in masked])
        assert (is_hidden == (scores >= threshold))[is_letter].all()


@pytest.mark.parametrize("style", STYLES)
def test_json_stays_valid(nlp, style):
    record = {"who": "José García", "note": 'He said "Call José García"\n\b', "tel": 2125550143}
    redacted = spacy_crfae.redact(nlp, json.dumps([record, None, True], indent=1), style=style)
    found, *rest = json.loads(redacted)
    assert (list(found), rest) == (list(record), [None, True])
    assert found["note"].startswith("He said ")
    assert not any(part in redacted for part in ("Jos", "Garc", "0143", "u00"))


@pytest.mark.parametrize("style", STYLES)
def test_html_keeps_its_tags_and_loses_its_links(nlp, style):
    page = (
        '<ul class="staff"><li><a href="/people/tom-hale" title="Maria Li"><b>Maria</b> Li</a> '
        'lives in Z&#252;rich.</li><li data-tel="2125550143"><!-- ask Maria Li --></li></ul>'
    )
    redacted = spacy_crfae.redact(nlp, page, style=style)
    before, after = (
        [(e.tag, list(e.attrib)) for e in ElementTree.fromstring(one).iter()]
        for one in (page, redacted)
    )
    assert before == after
    assert not any(part in redacted for part in ("Maria", " Li", "hale", "rich", "0143"))
    assert 'class="staff"' in redacted


@pytest.mark.parametrize("style", STYLES)
def test_markdown_keeps_its_structure(nlp, style):
    text = (
        "# Notes on **Maria Lopez**\n\nMaria Lopez: hello\n\n"
        "- [Maria Lopez](https://example.org/a) met Peter Novak(boss)\n- *Munich*\n"
    )

    def outline(source):
        blocks = MarkdownIt().parse(source)
        return [
            one.type
            for block in blocks
            for one in (block, *(block.children or ()))
            if one.type != "text"
        ]

    redacted = spacy_crfae.redact(nlp, text, style=style, markdown=True)
    assert outline(redacted) == outline(text)
    assert not any(part in redacted for part in ("Maria", "Novak", "Munich", "example"))


def test_what_another_component_finds_is_hidden_too(nlp):
    host = type(nlp)()
    host.add_pipe("crfae_ner", source=nlp)
    host.add_pipe("entity_ruler").add_patterns([{"label": "DRUG", "pattern": "aspirin"}])
    assert spacy_crfae.redact(host, "Maria Lopez takes aspirin.") == "[PERSON] takes [DRUG]."


def test_the_function_says_that_nothing_is_guaranteed_and_checks_its_options(nlp):
    with pytest.warns(UserWarning, match="Nothing is guaranteed"):
        assert spacy_crfae.redact(nlp, "") == ""
    for options in ({"style": "blur"}, {"hide": "PERSONS"}, {"hide": []}, {"leave": ["GPE"]}):
        with pytest.raises(InputError, match=f"--{next(iter(options))}"):
            spacy_crfae.redact(nlp, "Hello", **options)
