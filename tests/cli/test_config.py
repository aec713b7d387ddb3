from pathlib import Path

from spacy.util import load_config

CONFIGS = Path(__file__).parents[2] / "configs"


def test_a_preset_is_written_out_as_it_is(crfae, tmp_path):
    crfae("config", "crfae", "-o", tmp_path / "c.cfg")
    assert (tmp_path / "c.cfg").read_text() == (CONFIGS / "crfae.cfg").read_text()
    assert crfae("config", "sac").stdout == (CONFIGS / "sac.cfg").read_text()


def test_fitting_to_a_corpus_keeps_the_variables(crfae, columns, tmp_path):
    (tmp_path / "train.conll").write_text(columns(20))
    crfae(
        "config",
        "sac",
        "--train",
        tmp_path / "train.conll",
        "--steps",
        70,
        "-o",
        tmp_path / "c.cfg",
    )
    config = load_config(tmp_path / "c.cfg", overrides={"system.seed": 3}, interpolate=True)
    assert config["training"]["optimizer"]["learn_rate"]["total_steps"] == 70
    assert config["training"]["seed"] == 3


def test_an_unknown_preset_lists_the_known_ones(crfae):
    assert "wu2018, xiao2019" in crfae("config", "best", status=1).stderr
