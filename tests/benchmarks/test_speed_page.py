from benchmarks._pages import BENCHMARKS_PAGE
from benchmarks.speed_page import updated_page


def test_the_docs_show_the_benchmark():
    page = BENCHMARKS_PAGE.read_text(encoding="utf-8")
    assert page == updated_page(), "Run python -m benchmarks speed_page"
    assert "\n| fast |" in page
