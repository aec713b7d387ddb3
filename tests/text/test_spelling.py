import json
import unicodedata

import pytest

from spacy_crfae.text.spelling import plain_spelling, respell

from .support import jumbles


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("Bogota\u0301", "Bogot\u00e1"),
        (unicodedata.normalize("NFD", "Nguyễn 서울 Йорк が"), "Nguyễn 서울 Йорк が"),
        ("\uff34\uff4f\uff59\uff4f\uff54\uff41\uff0c", "Toyota,"),
        ("\uff76\uff9e", "\u30ac"),
        ("Glas\u00adgow\u200b", "Glasgow"),
        ("Zu\u00ad\u0308rich", "Z\u00fcrich"),
        ("New\u00a0York, Saint\u2011Denis", "New York, Saint-Denis"),
        ("She\ufb03eld \U0001d400nn", "Sheffield Ann"),
        ("Jos&eacute; O&#39;Neill &#x26; AT&amp;T&amp;nbsp;", "Jos\u00e9 O'Neill & AT&T "),
        (json.dumps('Jos\u00e9\n"\U0001f600"\\')[1:-1], 'Jos\u00e9\n"\U0001f600"\\'),
        (r"a\*b e\u0301", "a*b \u00e9"),
    ],
)
def test_other_spellings_become_the_plain_one(written, plain):
    assert plain_spelling(written) == plain


@pytest.mark.parametrize(
    "text",
    [
        "Acme\u2122 5 km\u00b2 \u00bd\u2026",
        "R&D; &notaname;",
        r"C:\new\table",
        r"\ud83d",
        "می\u200cشود",
    ],
)
def test_what_is_no_mere_spelling_stays(text):
    assert plain_spelling(text) == text


def test_offsets_lead_back_to_the_original():
    assert list(respell("a&amp;b\u00ade\u0301").offsets) == [0, 1, 6, 8, 10]
    for text in jumbles(500):
        plain, offsets = respell(text)
        assert len(offsets) == len(plain) + 1
        assert list(offsets) == sorted(offsets)
        assert offsets[-1] == len(text)
