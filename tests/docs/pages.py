"""The repository's Markdown pages, and their fenced examples."""

from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    {*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("pipelines/*/README.md")}
    | {ROOT / folder / "README.md" for folder in ("results", "assets/starter")}
)


def name(page):
    return page.relative_to(ROOT).as_posix()


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    """Return the number of the first line, and the text, of each block in these languages."""
    fences = (token for token in tokens(page) if token.type == "fence")
    return [(fence.map[0] + 2, fence.content) for fence in fences if fence.info in languages]
