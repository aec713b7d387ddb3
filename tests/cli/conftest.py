import random

import pytest
from spacy.cli import app
from typer.testing import CliRunner

import spacy_crfae.cli  # noqa: F401  (adds the commands)

NAMES = {
    "PER": ["Mira Holm", "Tomas", "Ines Varga", "Oduya", "Lena Park"],
    "LOC": ["Oslo", "Lima", "Cape Town", "Kyoto", "Accra"],
    "DISH": ["ramen", "paella", "fish soup", "borscht"],
}
FRAMES = [
    "PER flew to LOC",
    "in LOC we ate DISH",
    "PER cooks DISH",
    "nobody saw PER",
    "the LOC office shut",
]


def _columns(count, labels=NAMES, seed=0):
    rng, lines = random.Random(seed), []
    for _ in range(count):
        for slot in [*rng.choice(FRAMES).split(), "at", str(rng.randrange(1000)), "."]:
            for i, word in enumerate(rng.choice(NAMES.get(slot, [slot])).split()):
                lines.append(f"{word}\t{'BI'[i > 0]}-{slot}" if slot in labels else f"{word}\tO")
        lines.append("")
    return "\n".join(lines)


@pytest.fixture(scope="session")
def columns():
    """Made-up sentences as a column file's text, with only these labels marked."""
    return _columns


@pytest.fixture(scope="session")
def crfae():
    def run(*arguments, status=0):
        result = CliRunner().invoke(app, ["crfae", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def trained(crfae, columns, tmp_path_factory):
    """The folder and the printed text of a `train` on PER and LOC."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "all.conll").write_text(columns(100, ["PER", "LOC"]))
    options = ["--steps", 120, "--vectors", "none"]
    return folder / "out", crfae(
        "train", folder / "all.conll", "-o", folder / "out", *options
    ).output
