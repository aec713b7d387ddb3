import spacy

from spacy_crfae.workflow.sources import raw_text


def test_of_too_much_text_the_part_most_like_the_training_data_is_kept(monkeypatch):
    monkeypatch.setattr(raw_text, "_FEWEST_WORDS", 10)
    monkeypatch.setattr(raw_text, "_RATIO", 1)
    nlp = spacy.blank("xx")
    train = [nlp("the band played a guitar album")]
    alike = ["a new album by the band", "she played guitar in a band"]
    others = [f"the price of oil rose {i}" for i in range(9)]
    raw = list(nlp.pipe([*others[:4], *alike, *others[4:]]))
    assert [doc.text for doc in raw_text.select_raw_text(raw, train, [])] == alike
