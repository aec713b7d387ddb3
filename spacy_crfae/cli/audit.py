"""`spacy crfae audit`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.gold import matching, warn_of_training_data
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import ReadOptions, blank_pipeline, with_read_options
from spacy_crfae.errors import InputError
from spacy_crfae.libraries import require

_PAGE_SUFFIXES = (".html", ".htm")
_USUAL_LIMIT = 200


@command("audit")
@with_read_options
def audit(
    data: options.Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .jsonl or .html file, or one for --to.")
    ],
    model: Annotated[
        str | None,
        typer.Option(help="A pipeline that was not trained on DATA. Without it, some are trained."),
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="TOOL", help=options.TOOLS)] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help=f"The most sentences: all in .jsonl, or else {_USUAL_LIMIT}."),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="The number of models to train.")] = 4,
    preset: options.Preset = None,
    base: options.Base = None,
    vectors: options.Vectors = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    component: options.Component = None,
    code: options.Code = None,
    lang: options.ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Rank sentences by how likely their annotation is wrong. The data is never changed."""
    from spacy_crfae.annotation.audit import rank_sentences
    from spacy_crfae.annotation.evidence import gather_evidence
    from spacy_crfae.annotation.tasks import check_tool, import_advice, write_tasks
    from spacy_crfae.corpus.reading import Report, read_sourced_docs
    from spacy_crfae.evaluation.loading import find_component, import_code, load_pipeline
    from spacy_crfae.report import audit as outputs

    suffix = output.suffix.lower()
    if to is not None:
        check_tool(to, output)
    elif output.is_dir() or suffix not in (".jsonl", *_PAGE_SUFFIXES):
        raise InputError.at(output, None, "--output must name a .jsonl or .html file.")
    if model and (preset or base or vectors or steps):
        raise InputError("--preset, --base, --vectors and --steps are for use without --model.")
    if model:
        nlp = load_pipeline(model, code=code, gpu_id=gpu_id, lang=lang)
        judge, read_options = find_component(nlp, component), matching(nlp, read_options)
        if read_options.nested and not judge.nested:
            raise InputError(f"'{model}' finds only flat entities. Leave out --nested or --model.")
    else:
        require("torch", to="audit without --model")
        import_code(code)
        nlp = blank_pipeline(lang or "en")
    reading = Report()
    gold = list(read_sourced_docs(data, nlp, read_options, reading))
    typer.echo("\n".join(reading.lines()))
    labels = sorted(reading.counts.entities)
    if model:
        _check_labels(model, judge.labels, labels)
        docs = [one.doc for one in gold]
        effect = "it has learnt the wrong labels too, and will miss them. Leave out --model"
        if share := warn_of_training_data(model, nlp, docs, effect):
            model += f", which was trained on {share:.0%} of this data and so misses errors"
        evidence = gather_evidence(judge, nlp, docs)
    else:
        from spacy_crfae.annotation.cross_validation import cross_validate, in_enough_pieces
        from spacy_crfae.workflow.recipe import Recipe

        recipe = Recipe.chosen(
            preset,
            vectors,
            base,
            lang=lang or "en",
            steps=steps,
            seed=seed,
            nested=read_options.nested,
        )
        gold = in_enough_pieces(gold, folds)
        evidence = cross_validate([one.doc for one in gold], recipe, folds=folds, gpu_id=gpu_id)
    ranked = rank_sentences(evidence, nested=read_options.nested)
    disputed = [one for one in ranked if one.disagreements]
    if to is not None:
        write_tasks(outputs.as_tasks(disputed[: limit or _USUAL_LIMIT], gold), to, output)
        typer.echo(import_advice(to, labels))
    elif suffix in _PAGE_SUFFIXES:
        facts = {"total": len(ranked), "data_name": str(data), "judge": model or "cross-validation"}
        outputs.write_page(
            disputed[: limit or _USUAL_LIMIT], gold, output, nested=read_options.nested, **facts
        )
    else:
        outputs.write_records(ranked[:limit], gold, output)
    likely = sum(one.score >= 0.5 for one in ranked)
    typer.echo(
        f"The model disagrees with {len(disputed):,} of {len(ranked):,} sentences, and {likely:,} "
        f"score 0.5 or more. Wrote {output}"
    )


def _check_labels(model: str, known: tuple[str, ...], labels: list[str]) -> None:
    if unknown := [label for label in labels if label not in known]:
        problem = f"'{model}' lacks the labels {unknown}, and has {sorted(known)}."
        if unknown == labels:
            raise InputError(f"{problem} Rename them with --map-labels, or leave out --model.")
        typer.echo(f"Warning: {problem} Entities with those are not judged.", err=True)
