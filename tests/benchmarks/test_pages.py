import pytest

from benchmarks._pages import redrawn
from spacy_crfae.errors import InputError


def test_only_the_table_with_that_first_heading_is_replaced(tmp_path):
    page, other = tmp_path / "page.md", "| Sets | F1 |\n|---|---|\n| a | 1 |\n\n"
    page.write_text(f"{other}| Set | Old |\n|---|---|\n| b | 2 |\n\nText.\n")
    assert redrawn(page, [["Set", "F1"], ["c", "3"]]) == (
        f"{other}| Set | F1 |\n| --- | --: |\n| c | 3 |\n\nText.\n"
    )
    with pytest.raises(InputError, match="must begin with 'Corpus'"):
        redrawn(page, [["Corpus", "F1"]])
