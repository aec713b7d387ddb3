"""`spacy crfae score`"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import srsly
import typer

from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import Lang, ReadOptions, blank_pipeline, with_read_options
from spacy_crfae.libraries import require

if TYPE_CHECKING:
    from spacy_crfae.corpus.pairing import Annotation


@command("score")
@with_read_options
def score(
    gold_path: Annotated[Path, typer.Argument(metavar="GOLD", help="The right annotation.")],
    predicted_path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PRED]",
            help="The predictions. Without it, GOLD's last two columns of tags are compared.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
    pred_column: Annotated[
        str | None, typer.Option(help="Where the predicted tags are, if not in --tag-column.")
    ] = None,
    lang: Lang = "en",
    *,
    read_options: ReadOptions,
) -> None:
    """Score one annotation against another, with seqeval."""
    from spacy_crfae.corpus.pairing import differently_spelt, read_pair
    from spacy_crfae.evaluation.nested_scores import score_nested
    from spacy_crfae.evaluation.scores import FORMAT, score_table
    from spacy_crfae.evaluation.tag_scores import score_tags

    require("seqeval", to="score")
    nlp = blank_pipeline(lang)
    gold, predicted = read_pair(gold_path, predicted_path, nlp, read_options, pred_column)
    for report in (gold.report, predicted.report):
        for line in report.repair_lines() if as_json else report.lines():
            typer.echo(line, err=as_json)
    differing = differently_spelt(gold, predicted)
    _warn(gold, predicted, differing)
    scores = score_tags(gold.words, gold.tags, predicted.tags)
    if read_options.nested:
        judged = [span for span in predicted.spans if all(gold.tags[span[0] : span[1]])]
        scores |= score_nested([(gold.spans, judged)])
        scores["ents_gold_counts"] = dict(Counter(label for *_, label in gold.spans))
    if as_json:
        typer.echo(srsly.json_dumps({"format": FORMAT, **scores, "respelt_tokens": len(differing)}))
    else:
        typer.echo(f"\n{score_table(scores)}")


def _warn(gold: "Annotation", predicted: "Annotation", differing: list[int]) -> None:
    from spacy_crfae.corpus.report import RECORDS_IN_DETAIL, counted

    if differing:
        tokens = counted(len(differing), "token is", "tokens are")
        typer.echo(f"Warning: {tokens} spelt differently, and paired by position.", err=True)
    for index in differing[:RECORDS_IN_DETAIL]:
        typer.echo(f"  {gold.describe(index)}; {predicted.describe(index)}", err=True)
    if predicted.labels and not predicted.labels & gold.labels:
        typer.echo("Warning: the two files have no label in common.", err=True)
