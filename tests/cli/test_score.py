import json
import random

import pytest
import spacy
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.training import Example

WORDS = ["Ann", "Lee", "met", "Bo", "in", "Oslo", "and", "Bo", "left", "Lima"]
GOLD = ["B-PER", "I-PER", "O", "B-PER", "O", "B-LOC", "O", "B-PER", "O", "B-LOC"]
# Wrong bounds, right, wrong label, right again with the same word, and missed.
PREDICTED = ["B-PER", "O", "O", "B-PER", "O", "B-PER", "O", "B-PER", "O", "O"]


@pytest.fixture
def table(tmp_path):
    def write(name, *columns):
        (tmp_path / name).write_text(
            "".join(" ".join(row) + "\n" for row in zip(*columns, strict=True))
        )
        return tmp_path / name

    return write


@pytest.fixture
def scores(crfae):
    return lambda *arguments: json.loads(crfae("score", *arguments, "--json").stdout)


def test_the_fields_are_fractions(scores, table):
    result = scores(table("gold", WORDS, GOLD), table("pred", WORDS, PREDICTED))
    assert [result[f"ents_{key}"] for key in "prf"] == pytest.approx([2 / 4, 2 / 5, 4 / 9])
    assert result["ents_surface_f"] == pytest.approx(2 * 1 / (3 + 4))
    assert result["ents_per_type"]["LOC"] == {"p": 0, "r": 0, "f": 0}
    assert result["ents_per_type"]["PER"]["r"] == pytest.approx(2 / 3)
    assert (result["format"], result["ents_gold_counts"]) == (1, {"LOC": 2, "PER": 3})


def test_every_way_of_giving_both_columns_agrees(scores, table):
    gold, chunks = table("gold", WORDS, GOLD), ["B-NP"] * len(WORDS)
    expected = scores(gold, table("pred", WORDS, PREDICTED))
    both = table("both", WORDS, chunks, GOLD, PREDICTED)
    assert scores(both) == scores(gold, both) == expected
    swapped = table("swapped", WORDS, PREDICTED, GOLD)
    assert scores(swapped, "--tag-column", 3, "--pred-column", 2) == expected
    titled = table("titled", ["word", *WORDS], ["predicted", *PREDICTED], ["gold", *GOLD])
    assert scores(titled) == expected
    assert scores(table("nothing", WORDS, GOLD, ["O"] * len(WORDS)))["ents_f"] == 0


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ([GOLD], [], "no second column"),
        ([["B-NP"] * len(WORDS), GOLD], [], "no label in common"),
        ([GOLD, PREDICTED], ["--tag-column", 3], "in one column"),
    ],
)
def test_one_file_without_predictions_is_refused(crfae, table, columns, options, cause):
    assert cause in crfae("score", table("gold", WORDS, *columns), *options, status=1).stderr


def test_respelt_tokens_are_reported_and_paired(crfae, table):
    respelt = ["Anne", *WORDS[1:]]
    result = crfae("score", table("gold", WORDS, GOLD), table("pred", respelt, GOLD), "--json")
    assert "pred, line 1 has 'Anne'" in result.stderr
    assert {"ents_f": 1, "respelt_tokens": 1}.items() <= json.loads(result.stdout).items()


def test_another_count_is_refused_where_the_files_part_and_not_at_a_respelling(crfae, table):
    words, tags = [f"w{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"], ["B-X"] * 26
    gold = table("gold", words, tags)
    lost = table("lost", ["WA", *words[1:14], *words[15:]], tags[1:])
    error = crfae("score", gold, lost, status=1).stderr
    assert "gold, line 15 has 'wo'" in error
    assert "lost, line 15 has 'wp'" in error
    error = crfae("score", gold, table("short", words[:20], tags[:20]), status=1).stderr
    assert "gold, line 21 has 'wu'" in error
    assert "short, line 20 is the last" in error


def test_a_lost_and_a_gained_token_do_not_cancel(crfae, tmp_path):
    for name, sentences in (("gold", ["abcdef", "ghijkl"]), ("pred", ["acdef", "ghijkxl"])):
        blocks = ["".join(f"{word}y O\n" for word in sentence) for sentence in sentences]
        (tmp_path / name).write_text("\n".join(blocks))
    assert "gold, line 2" in crfae("score", tmp_path / "gold", tmp_path / "pred", status=1).stderr


def test_offsets_are_paired_whatever_tokens_their_entities_cut(scores, table, tmp_path):
    gold = table("gold", ["Anti-Oslo", "Lima", "Bob's"], ["B-LOC", "B-LOC", "O"])
    spans = [(0, 9, "LOC"), (11, 13, "LOC")]
    record = {"text": "Anti-Oslo  Lima Bob's", "label": spans}
    (tmp_path / "pred.jsonl").write_text(json.dumps(record))
    result = scores(gold, tmp_path / "pred.jsonl")
    assert (result["ents_p"], result["ents_r"]) == (0.5, 0.5)


def test_random_tags_score_as_in_spacy(scores, table):
    rng, vocab = random.Random(0), spacy.blank("en").vocab
    words = [rng.choice(WORDS) for _ in range(400)]

    def draw(*others):
        kinds = [["O"], ["B-A"], ["B-A", "I-A"], ["B-x-y", "I-x-y"], *others]
        return [tag for _ in words for tag in rng.choice(kinds)][: len(words)]

    gold, predicted = draw(["-"]), draw()
    docs = [Doc(vocab, words, ents=[t.strip("-") for t in tags]) for tags in (predicted, gold)]
    expected = get_ner_prf([Example(*docs)])
    result = scores(table("gold", words, gold), table("pred", words, predicted))
    for label, prf in expected["ents_per_type"].items():
        assert result["ents_per_type"][label] == pytest.approx(prf)
    assert 0 < result["ents_f"] == pytest.approx(expected["ents_f"])


def test_files_without_entities_score_zero(scores, table):
    empty = table("empty", WORDS, ["O"] * len(WORDS))
    assert scores(empty, empty)["ents_f"] == 0
