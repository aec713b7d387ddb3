"""Random entities, written in each format and in each way of saving, are read back unchanged."""

import csv
import functools
import io
import itertools
import json
import random
from typing import NamedTuple

import pytest

# The tokenizer leaves each of these whole, and most could be taken for something else.
WORDS = ["Mira", "Zoë", "東京", "🚣", "NA", "null", "I", "O", "B", "1984", "-", "_", "#", "="]
WORDS += [",", ";", '"', "'", "|", "[", "{", "*", "word", "tag", "rows", "far", "the", "Turku"]
LABELS = ["PER", "geo", "work-of-art", "A_B", "STRAßE"]
# The first, inner and last letters of an entity, and that of an entity of one token.
SCHEMES = {"IOB2": "BIIB", "IOBES": "BIES", "BILOU": "BILU", "BMES": "BMES", "IOB1": "IIII"}


class Sentence(NamedTuple):
    words: list[str]
    entities: list[tuple[int, int, str]]

    @property
    def text(self):
        return " ".join(self.words)

    def tagged(self, scheme="IOB2"):
        first, inner, last, single = SCHEMES[scheme]
        tags = ["O"] * len(self.words)
        for start, end, label in self.entities:
            letters = list(first + inner * (end - start - 2) + last if end - start > 1 else single)
            if scheme == "IOB1" and start and tags[start - 1][2:] == label:
                letters[0] = "B"
            tags[start:end] = [f"{letter}-{label}" for letter in letters]
        return list(zip(self.words, tags, strict=True))

    def spans(self, length=len):
        starts = [0, *itertools.accumulate(length(word) + 1 for word in self.words)]
        return [
            {"start": starts[a], "end": starts[b] - 1, "label": label, "text": self.quote(a, b)}
            for a, b, label in self.entities
        ]

    def triples(self):
        return [[span["start"], span["end"], span["label"]] for span in self.spans()]

    def quote(self, start, end):
        return " ".join(self.words[start:end])


def random_sentence(rng):
    words, entities = [], []
    for _ in range(rng.randint(1, 6)):
        piece = rng.choices(WORDS, k=rng.randint(1, 3))
        if rng.random() < 0.5:
            entities.append((len(words), len(words) + len(piece), rng.choice(LABELS)))
        words += piece
    return Sentence(words, entities)


def columns(sentences, row, scheme="IOB2"):
    return "\n".join(
        "".join(row.format(n=n, word=w, tag=t) for n, (w, t) in enumerate(s.tagged(scheme), 1))
        for s in sentences
    )


def spreadsheet(sentences, **dialect):
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n", **dialect)
    writer.writerow(["Sentence #", "Word", "Tag"])
    for number, sentence in enumerate(sentences):
        writer.writerows([number if n == 0 else "", *p] for n, p in enumerate(sentence.tagged()))
    return stream.getvalue()


def ontonotes(sentences):
    lines = ["#begin document (x); part 000"]
    for sentence in sentences:
        for n, (word, tag) in enumerate(sentence.tagged("BILOU")):
            cell = {"B": "({}*", "L": "*)", "U": "({})"}.get(tag[0], "*").format(tag[2:])
            lines.append(f"x 0 {n} {word} X * - - - - {cell} -")
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def json_lines(make_record):
    return lambda sentences: "".join(
        json.dumps(make_record(sentence), ensure_ascii=False) + "\n" for sentence in sentences
    )


def json_array(make_record):
    return lambda sentences: json.dumps(list(map(make_record, sentences)), indent=1) + "\n"


def label_studio_task(sentence):
    spans = sentence.spans(length=lambda word: len(word.encode("utf-16-le")) // 2)
    result = [{"value": {"labels": [span.pop("label")], **span}} for span in spans]
    return {"data": {"story": sentence.text}, "annotations": [{"result": result}]}


WRITERS = {
    **{
        f"{scheme}.conll": functools.partial(columns, row="{word} X B-NP {tag}\n", scheme=scheme)
        for scheme in SCHEMES
    },
    "tabs.tsv": functools.partial(columns, row="{word}\t{tag}\n"),
    "label-first.bio": functools.partial(columns, row="{tag}\t{word}\n"),
    "index-first.iob2": functools.partial(columns, row="{n}\t{word}\t{tag}\t-\t-\n"),
    "a.conllu": functools.partial(columns, row="{n}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tNE={tag}\n"),
    "commas.csv": spreadsheet,
    "semicolons.csv": functools.partial(spreadsheet, delimiter=";"),
    "quoted.tsv": functools.partial(spreadsheet, delimiter="\t", quoting=csv.QUOTE_ALL),
    "a.gold_conll": ontonotes,
    "prodigy.jsonl": json_lines(lambda s: {"text": s.text, "spans": s.spans()}),
    "doccano.jsonl": json_lines(lambda s: {"text": s.text, "label": s.triples()}),
    "rows.jsonl": json_lines(lambda s: {"tokens": s.words, "ner_tags": [t for _, t in s.tagged()]}),
    "tuples.json": json_array(lambda s: [s.text, {"entities": s.triples()}]),
    "label-studio.json": json_array(label_studio_task),
}
SAVINGS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text.rstrip("\n"),
    "blank lines around": lambda text: f"\n\n{text}\n \n",
    "trailing spaces": lambda text: text.replace("\n", " \n"),
}


def random_sentences(*seed):
    rng = random.Random(str(seed))
    return [random_sentence(rng) for _ in range(12)]


def as_sentence(span):
    entities = [(e.start - span.start, e.end - span.start, e.label_) for e in span.ents]
    return Sentence([token.text for token in span], entities)


def sentences_in(docs):
    spans = (doc.sents if doc.has_annotation("SENT_START") else [doc[:]] for doc in docs)
    return [as_sentence(span) for span in itertools.chain(*spans)]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", WRITERS)
def test_one_file(read, name, saving):
    for seed in range(5):
        sentences = random_sentences(name, saving, seed)
        reading = read(name, SAVINGS[saving](WRITERS[name](sentences)), strict=True)
        assert (sentences_in(reading.docs), reading.unannotated) == (sentences, []), seed


@pytest.mark.parametrize("saving", SAVINGS)
def test_brat_folder(write, read_path, tmp_path, saving):
    sentences = random_sentences("brat", saving)
    for number, sentence in enumerate(sentences):
        line = "T{n}\t{label} {start} {end}\t{text}\n"
        lines = [line.format(n=n, **span) for n, span in enumerate(sentence.spans(), start=1)]
        write(f"{number:02}.txt", sentence.text)
        write(f"{number:02}.ann", SAVINGS[saving]("".join(lines)))
    assert sentences_in(read_path(tmp_path, strict=True).docs) == sentences
