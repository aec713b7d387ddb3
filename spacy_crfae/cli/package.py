"""`spacy crfae package`"""

from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language

from spacy_crfae.atomic import protect_inputs
from spacy_crfae.cli.gold import matching, read_gold, warn_of_other_labels, without_training_data
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Code, Model, ModelLang, VectorsMb
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.errors import InputError
from spacy_crfae.messages import warn


@command("package")
@with_read_options
def package(
    model: Model,
    output: Annotated[Path, typer.Argument(metavar="OUT", help="The folder to build it in.")],
    slim: Annotated[
        bool, typer.Option("--slim", help="Require spacy-crfae-slim, which has no torch.")
    ] = False,
    vectors_mb: VectorsMb = None,
    evaluate: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Annotation to score for the model card.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The package's name, after `en_`.")] = None,
    version: Annotated[str | None, typer.Option(help="The package's version.")] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a package of the same name and version.")
    ] = False,
    code: Code = None,
    lang: ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Build an installable wheel of a pipeline, without what only training needed."""
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.corpus.report import measure
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.evaluation.scores import score_tagged, tag_examples
    from spacy_crfae.packaging import wheel as packaging
    from spacy_crfae.packaging.model_card import Measurement

    nlp = load_pipeline(model, code=code, lang=lang)
    target = output / packaging.name_package(nlp, name, version)
    protect_inputs(target, filter(None, [nlp.path, evaluate, code]))
    if target.exists() and not force:
        raise InputError.at(target, None, "this exists already. Use --force, or another --version.")
    if dropped := packaging.drop_training_components(nlp):
        typer.echo(f"Left out what only training needed: {', '.join(dropped)}.")
    if slim:
        packaging.check_slim(nlp)
    if vectors_mb is not None:
        packaging.shrink_vectors(nlp, vectors_mb)

    def score(packaged: Language) -> Measurement | None:
        if evaluate is None:
            return None
        docs = read_gold(evaluate, packaged, options := matching(packaged, read_options))
        if not (docs := without_training_data(model, packaged, docs)):
            warn(f"'{model}' was trained on {evaluate}, so the card gives no scores.")
            return None
        tagged = tag_examples(packaged, [make_example(packaged, doc) for doc in docs])
        warn_of_other_labels(model, packaged, tagged, nested=options.nested)
        return Measurement(
            data_name=evaluate.name,
            size=measure(docs),
            scores=score_tagged(tagged, nested=options.nested),
        )

    wheel = packaging.build_package(nlp, target, slim=slim, measure=score, code=code)
    if lists := packaging.users_lists(nlp):
        typer.echo(f"The wheel holds what you gave it for prediction: {', '.join(lists)}.")
    if nlp.meta["license"]:
        typer.echo(f"Its licence is {nlp.meta['license']}.")
    typer.echo(f"Wrote {wheel} ({wheel.stat().st_size / 1e6:.1f} MB)")
