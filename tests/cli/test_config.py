from spacy.util import load_config, load_config_from_str


def test_an_overlay_is_written_out_whole_under_its_title(crfae):
    text = crfae("config", "transformer_large").stdout
    config = load_config_from_str(text, interpolate=True)
    sac = config["components"]["crfae_ner"]["model"]
    assert text.startswith("# The most accurate preset")
    assert "preset" not in config
    assert (sac["filters"], sac["base"]["features"]["shape"]["min_count"]) == (96, 10)
    assert sac["base"]["base"]["tok2vec"]["name"] == "FacebookAI/roberta-large"
    assert config["training"]["optimizer"]["learn_rate"]["total_steps"] == 1800


def test_an_overlay_can_replace_a_function_and_remove_a_setting(crfae):
    config = load_config_from_str(crfae("config", "wu2018").stdout)
    assert "use_averages" not in config["training"]["optimizer"]
    assert "retokenize" not in config["corpora"]["train"]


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
