import pytest

from benchmarks._results import RUN_FILES


@pytest.fixture
def results(tmp_path, monkeypatch):
    """An empty folder of records, in place of results/."""
    folder = tmp_path / "results"
    folder.mkdir()
    for name in (*RUN_FILES, "figures"):
        (folder / f"{name}.jsonl").touch()
    monkeypatch.setattr("benchmarks._results.RESULTS", folder)
    return folder
