"""Texts made to trip a tokenizer."""

import random

import spacy

from spacy_crfae.text.tokenizer import tokenizer_config

WORDS = "a I Ann Lee lee LEE McCoy of Mr km US www com http Dr can't n't 's e.g. pm"
NUMBERS_AND_ADDRESSES = "1 7 10 042 1999 3.5 1,000 :) https://a.org/b_c ann@a.org example.com"
TAGS = "<b> </b> <p> </p> <br/> <!-- --> <ref> </ref> <sup> </sup> <style> </style>"
SIGNS = """ "> {" ":" "," "} [" "] ]( [[ ]] [4] ** ''' == key= C:\\ \\emph{"""
REFERENCES = "&amp; &nbsp; &eacute; &#39; &lt; &gt; &#0; &#x200b; &fjlig; &nvlt;"
ESCAPES = r"\n \" \\ \u00e9 \ud83d \ude00 \u0301"
FRAGMENTS = [
    *" \n\t\r.,;:!?'\"()[]{}<>|=*_`~#&\\/@$%+-^",
    *"\u00a0\u00ad\u200b\u200d\u0301\u0327\u2019\u201c\u201d\u2014\u2022\u00b2\u2026\u3000\ufeff",
    *"\uff0c\uff08\uff34\ufb01\u1100\u1161\u037e\u00e9\u0416\U0001f600\U0001d400",
    *[" ", " ", " ", "  ", "\n\n", "\n> ", "\n- ", "\n1. ", "\n2. ", "\n# ", "\nTo: ", ", ", ". "],
    *f"{WORDS} {NUMBERS_AND_ADDRESSES} {TAGS} {SIGNS} {REFERENCES} {ESCAPES}".split(),
    '<a title="',
]


def blank(lang="en"):
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer_config(lang)}})


def jumbles(count, *, seed=0, longest=14):
    dice = random.Random(seed)
    return ["".join(dice.choices(FRAGMENTS, k=dice.randint(0, longest))) for _ in range(count)]


def words(doc):
    return [token.text for token in doc]
