import pytest
from spacy.training import Example
from thinc.api import Adam

from .support import DRIVER, ROAD, build, drills, example, found, pipe, scores, train


@pytest.fixture
def nlp():
    nlp = build()
    return train(nlp, drills(nlp), epochs=10)


def raw(nlp):
    return [Example.from_dict(nlp.make_doc(text), {}) for text in (ROAD, DRIVER)]


@pytest.mark.parametrize("rehearses", [False, True])
def test_rehearsing_keeps_the_old_labels_while_a_new_one_is_learnt(nlp, rehearses):
    optimizer = nlp.resume_training(sgd=Adam(0.02))
    pipe(nlp).add_label("DISH")
    lesson = [example(nlp, "Ingrid Haugland ate ramen", "O O O U-DISH")]
    for _ in range(40):
        nlp.update(lesson, sgd=optimizer)
        if rehearses:
            nlp.rehearse(raw(nlp), sgd=optimizer)
    assert found(nlp("Ingrid Haugland ate ramen")) == [("ramen", "DISH")]
    assert (found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]) == rehearses


def test_rehearsing_takes_its_own_step_and_reports_its_loss(nlp):
    before = scores(nlp(ROAD))
    assert nlp.rehearse(raw(nlp))["crfae_ner"] > 0
    assert scores(nlp(ROAD)) != before
