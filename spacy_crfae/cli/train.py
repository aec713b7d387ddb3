"""`spacy crfae train`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from spacy.tokens import Doc

from spacy_crfae.cli import options
from spacy_crfae.cli.gold import read_checked, read_gold, split_off
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import Lang, ReadOptions, blank_pipeline, with_read_options
from spacy_crfae.errors import InputError
from spacy_crfae.libraries import require
from spacy_crfae.workflow.output import CONFIG, MODEL, RESULTS, TEACHER, UNFINISHED, check_output

if TYPE_CHECKING:
    from spacy_crfae.workflow.patterns import Pattern
    from spacy_crfae.workflow.presets import PresetOptions


def _option(description: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=description, rich_help_panel="With little data", **settings)


@command("train", needs=["torch"], fills=[*RESULTS, UNFINISHED])
@with_read_options
def train(
    output: options.OutputFolder,
    data: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DATA]",
            help="An annotation file or folder. --patterns and --raw-text can stand in for it.",
        ),
    ] = None,
    dev: options.Dev = None,
    preset: options.Preset = None,
    base: options.Base = None,
    vectors: options.Vectors = None,
    vectors_mb: options.VectorsMb = None,
    raw_text: Annotated[
        Path | None, _option("Unannotated text to learn from too, as plain text or JSONL.")
    ] = None,
    patterns: Annotated[
        list[Path] | None,
        _option("An entity_ruler file, or a list of terms named after its label. Repeatable."),
    ] = None,
    entity_share: Annotated[
        float | None,
        _option("Without DATA: the share of words that you expect in entities.", min=0, max=1),
    ] = None,
    distill: Annotated[
        bool, _option("Have a transformer learn DATA first, and label the raw text.", "--distill")
    ] = False,
    encoder: Annotated[str | None, _option("The transformer, by name or folder.")] = None,
    refit: Annotated[bool, _option("End by training on dev too.", "--refit")] = False,
    learning_curve: Annotated[
        bool, _option("Tell whether more data would help.", "--learning-curve")
    ] = False,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    code: options.Code = None,
    lang: Lang = "en",
    *,
    read_options: ReadOptions,
) -> None:
    """Train a calibrated pipeline from an annotation file. A stopped training resumes."""
    from spacy_crfae.atomic import protect_inputs
    from spacy_crfae.corpus.raw_text import read_raw_docs
    from spacy_crfae.evaluation.loading import import_code, use_gpu
    from spacy_crfae.workflow.patterns import read_pattern_files
    from spacy_crfae.workflow.plan import TrainingPlan
    from spacy_crfae.workflow.presets import PresetOptions, find_vectors
    from spacy_crfae.workflow.raw_selection import select_raw_text

    if data is None and not (patterns and raw_text):
        raise InputError("Give an annotation file as DATA, or else --patterns and --raw-text.")
    if data and entity_share is not None:
        raise InputError("--entity-share is for training without DATA. Leave it out.")
    if read_options.nested and not data:
        raise InputError("--nested needs annotated DATA, since patterns give only flat entities.")
    if distill and not (data and raw_text):
        raise InputError("--distill needs DATA for the teacher, and --raw-text for it to label.")
    if distill and learning_curve:
        raise InputError("--learning-curve would need a teacher for each size. Run it separately.")
    check_output(output, overwrite=overwrite)
    import_code(code)
    use_gpu(gpu_id)
    shared: dict[str, Any] = {"lang": lang, "steps": steps, "seed": seed, "stops_early": not steps}
    shared["nested"] = read_options.nested
    choices = PresetOptions.chosen(
        preset, vectors, base, vectors_mb=vectors_mb, encoder=None if distill else encoder, **shared
    )
    teacher = None
    if distill:
        require("spacy_transformers", to="train a teacher")
        protect_inputs(output / TEACHER, [Path(one) for one in (data, dev, raw_text, base) if one])
        teacher_vectors = find_vectors(vectors, lang)
        teacher = PresetOptions("transformer", vectors=teacher_vectors, encoder=encoder, **shared)
    entries = read_pattern_files(patterns or [])
    raw = read_raw_docs(raw_text, blank_pipeline(lang), read_options.encoding) if raw_text else []
    if data:
        docs = read_checked(data, dev, lang, choices.vectors, read_options)
        raw = raw and select_raw_text(raw, *docs)
    else:
        docs, raw = _labelled_by(entries, raw, dev, choices, entity_share, read_options), []
    TrainingPlan(
        choices=choices,
        output=output,
        train=docs[0],
        dev=docs[1],
        raw_docs=raw,
        patterns=entries,
        has_gold=bool(data),
        teacher=teacher,
        refits=refit,
        draws_curve=learning_curve,
        gpu_id=gpu_id,
        overwrite=overwrite,
    ).run()
    print_next_steps(output)
    if not (data or dev):
        typer.echo(
            "The patterns labelled dev too, so its scores and the confidences measure agreement "
            "with them, and not accuracy. `suggest` picks the first texts to annotate."
        )


def _labelled_by(
    patterns: list["Pattern"],
    raw: list[Doc],
    dev: Path | None,
    choices: "PresetOptions",
    entity_share: float | None,
    read_options: ReadOptions,
) -> tuple[list[Doc], list[Doc]]:
    from spacy_crfae.workflow.raw_selection import without_annotated
    from spacy_crfae.workflow.weak_labels import label_by_patterns

    nlp = blank_pipeline(choices.lang, raw[0].vocab)
    dev_docs = read_gold(dev, nlp, read_options)[0] if dev else []
    raw = without_annotated(raw, dev_docs)
    label_by_patterns(raw, patterns, nlp, vectors=choices.table(), entity_share=entity_share)
    return (raw, dev_docs) if dev else split_off(raw)


def print_next_steps(output: Path) -> None:
    typer.echo(f"Load the pipeline with spacy.load({str(output / MODEL)!r}).")
    typer.echo(f"To change the settings, edit {output / CONFIG} and run `spacy train`.")
