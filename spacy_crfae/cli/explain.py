"""`spacy crfae explain`"""

from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command
from spacy_crfae.errors import InputError

MAX_CHARACTERS = 10_000


@command("explain")
def explain(
    model: options.Model,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A sentence, in quotes.")],
    threshold: Annotated[
        float, typer.Option(min=1e-6, max=1, help="The least probability of a runner-up.")
    ] = 0.01,
    component: options.Component = None,
    code: options.Code = None,
) -> None:
    """Print a text's entities, their runners-up, and what the model knows of each word."""
    from spacy_crfae.annotation.explaining import explain as describe
    from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, stalls_tokenizer
    from spacy_crfae.evaluation.loading import find_component, load_pipeline
    from spacy_crfae.features.tokens import Tokens
    from spacy_crfae.lines import is_undecoded

    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text has over {MAX_CHARACTERS:,} characters. Give a part of it.")
    if is_undecoded(text):
        raise InputError("The text is not in this terminal's encoding.")
    nlp = load_pipeline(model, code=code)
    if stalls_tokenizer(text, nlp):
        raise InputError(f"{TOO_MANY_SYMBOLS.capitalize()}.")
    if not len(Tokens([nlp.make_doc(text)]).visible):
        raise InputError("The text has no words.")
    typer.echo(describe(find_component(nlp, component), nlp, text, threshold))
