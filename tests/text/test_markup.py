import re

import pytest

from spacy_crfae.text.markup import Kind, find_all, find_markup

from .support import jumbles


def reading(text):
    """The text without its markup, with ¶ for edges, and with asides in «»."""
    characters, before = list(text), [""] * (len(text) + 1)
    for start, end, kind in find_markup(text):
        if kind == Kind.ASIDE:
            before[start], before[end] = before[start] + "«", "»" + before[end]
        else:
            characters[start:end] = [""] * (end - start)
            before[start] += "¶" * (kind == Kind.EDGE)
    joined = "".join(map("".join, zip(before, [*characters, ""], strict=True)))
    return " ".join(re.sub(r"\s*¶[\s¶]*", " ¶ ", joined).strip(" ¶").split())


CASES = {
    "<p>To <b>Ann</b> <I>Lee</I></p><p>Bo<br/>Cy</p>": "To Ann Lee ¶ Bo ¶ Cy",
    '<a href="/Ann" class="Big one" title="Ann Lee">her</a>': "«Ann Lee»her",
    "<a\n href=https://a.org/b?c=d hidden>Ann</a> <input checked>": "Ann",
    "<who name='Ann' n=3/><City>Oslo</City>": "«Ann» ¶ Oslo",
    '<img alt="Ann at https://a.org" data-x="https://a.org">': "«Ann at https://a.org»",
    "<a>Home</a><a>About</a>": "Home ¶ About",
    "<!DOCTYPE html><style>p{color:Red}</style><!-- Ann --><![CDATA[Bo]]>": "Ann ¶ Bo",
    "&lt;p&gt;Ann&lt;/p&gt;Bo": "Ann ¶ Bo",
    "Oslo<sup>1,2</sup> 5<sup>th</sup><ref>Lee</ref>": "Oslo 5th«Lee»",
    "Oslo.[4][12]:33 Bo[a] Cy[^x][note 2][citation needed] Lee\u00b9": "Oslo. Bo Cy Lee",
    '[Ann](https://a.org/b_(c)) ![Bo](b.png "Cy") [Di][d1] [60](/a)': "Ann Bo«Cy» Di 60",
    "[![Ann](a.png)](https://a.org)": "Ann",
    "**By:**Ann _Bo_ `Cy` ~~Di~~ ***Ed** Fay*": "By:Ann Bo Cy Di Ed Fay",
    "# Ann\nBo\n- Cy\n- Di\n\n---\n1. Ed\n2. Fay": "Ann ¶ Bo ¶ Cy ¶ Di ¶ Ed ¶ Fay",
    "> to Ann\n> > Lee": "to Ann Lee",
    "|A|B|\n|:--|--:|\n|Ann Lee|Oslo|": "A ¶ B ¶ Ann Lee ¶ Oslo",
    "==Ann==\n[[Bo]] [[Cy|her]] '''Di''' [http://a.org Ed]": "Ann ¶ Bo «Cy»her Di Ed",
    "[b]Ann[/b] \\textbf{Bo} \\emph{Cy}": "Ann Bo Cy",
    '{"a": "Ann \\"Bo\\"", "b": [1, null, {"c": "Cy"}]}': 'a ¶ Ann \\"Bo\\" ¶ b ¶ 1 ¶ c ¶ Cy',
    "{'a': \"O'Neill\"} said": "a ¶ O'Neill ¶ said",
    '  "name": "Ann",': "name ¶ Ann",
    '{"a":"Ann","b":"cut off': "a ¶ Ann ¶ b ¶ cut off",
    '["<a href=\\"x\\">Ann<\\/a>","# Bo"]': "Ann ¶ Bo",
    '{"a":"{\\"b\\":\\"Ann\\"}"}': "a ¶ b ¶ Ann",
    'user=Ann Lee msg="to Bo" Cy Day=3': "user ¶ Ann Lee ¶ msg ¶ to Bo ¶ Cy Day ¶ 3",
    '7,"Lee, Ann\nB",Oslo,1,250\n8;Bo;Rome': "7 ¶ Lee, Ann B ¶ Oslo ¶ 1,250 ¶ 8 ¶ Bo ¶ Rome",
    "Ann\tOslo\nBo Lee\tRome": "Ann ¶ Oslo ¶ Bo Lee ¶ Rome",
    "From: Ann\nTo: Bo\nCy wrote": "From: Ann ¶ To: Bo ¶ Cy wrote",
    "VALUES('Ann','Bo')": "VALUES( ¶ Ann ¶ , ¶ Bo ¶ )",
    '"Ann Lee" <ann@a.org>': "Ann Lee ¶ <ann@a.org>",
}


@pytest.mark.parametrize(("text", "read"), CASES.items(), ids=range(len(CASES)))
def test_each_notation(text, read):
    assert reading(text) == read


@pytest.mark.parametrize(
    "text",
    [
        "if a < b and Ann > c, or a <b and Bo> d",
        'if x <b c="1" and Ann Lee > 3',
        "It binds N,N,N'-amine (n=12),as before.",
        "<Ann Lee> and <alice> wrote to <ann@a.org>",
        "[Ann Lee and [Bo] in [1999], as [s]he said to [Cy](Sales)",
        "A* search, user_id_2, 5*3*2, f***ing and *NSYNC\n\nnot closed*",
        "It cost 1,000,000 or 2,500, in 5 km\u00b2; sadly,it rose.",
        'He said, "Hello," and ("Acme") left: "Bye".',
        "https://a.org/_b_?c=d,e&g=*h*i and ann_lee_@a.org",
        "Ann\n - Bo said on\n3. Oktober",
        "Police said Ann\tLee was hurt.",
    ],
)
def test_prose_and_stray_signs_hold_no_markup(text):
    assert find_markup(text) == []


def test_the_quick_way_out_misses_nothing_and_marks_lie_in_the_text():
    texts = jumbles(3000, longest=6)
    found = list(map(find_all, texts))
    assert list(map(find_markup, texts)) == found
    assert sum(map(bool, found)) > 500
    for text, marks in zip(texts, found, strict=True):
        assert marks == sorted(marks)
        assert all(0 <= start <= end <= len(text) for start, end, _ in marks)
