"""Train a small pipeline from label names and raw text, which a language model labels.

    pip install spacy-llm
    python from_label_names.py notes.txt my_model --label DRUG --label DOSE --url URL --model NAME

URL is a chat completions endpoint in OpenAI's form, and any key is read from LLM_API_KEY. The text
is sent there. The answers are kept in my_model/labelled, so a stopped run pays for none twice.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Iterable  # noqa: UP035 (spacy-llm insists on this one)

import requests
import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy_llm.registry import registry

import spacy_crfae

Prompts = Iterable[Iterable[str]]  # for each Doc, those of its shards


@registry.llm_models("ChatEndpoint.v1")
def chat_endpoint(url: str, name: str) -> Callable[[Prompts], Prompts]:
    """spacy-llm's own OpenAI models contact OpenAI, whatever endpoint they are given."""
    key = os.environ.get("LLM_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}

    def ask(prompt: str) -> str:
        messages = [{"role": "user", "content": prompt}]
        body: Any = {"model": name, "temperature": 0, "messages": messages}
        response = requests.post(url, json=body, headers=headers, timeout=300)
        response.raise_for_status()
        return response.json()["choices"][0]["message"]["content"] or ""

    def answer(prompts: Prompts) -> Prompts:
        return [list(map(ask, shards)) for shards in prompts]

    return answer


@Language.factory("abstain_unless_answered")
def create_abstention(nlp: Language, name: str, labels: list[str]) -> Callable[[Doc], Doc]:
    """spacy-llm takes a refusal for "no entities", which the student would learn."""

    def abstain(doc: Doc) -> Doc:
        reply = str(doc.user_data["llm_io"]["llm"]["response"]).lower()
        if not any(f"{label.lower()}:" in reply for label in labels):
            doc.set_ents([], default="missing")
        return doc

    return abstain


def main(
    text: Path,
    output: Path,
    label: Annotated[list[str], typer.Option(help="A label to learn. Repeat it for several.")],
    url: Annotated[str, typer.Option()],
    model: Annotated[str, typer.Option()],
    lang: str = "en",
    steps: int | None = None,
) -> None:
    teacher = spacy.blank(lang)
    task = {"@llm_tasks": "spacy.NER.v2", "labels": label}
    endpoint = {"@llm_models": "ChatEndpoint.v1", "url": url, "name": model}
    teacher.add_pipe("llm", config={"task": task, "model": endpoint, "save_io": True})
    teacher.add_pipe("abstain_unless_answered", config={"labels": label})
    spacy_crfae.train(teacher=teacher, raw_text=text, output=output, steps=steps)


if __name__ == "__main__":
    typer.run(main)
