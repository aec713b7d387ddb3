"""A plan's records as Markdown tables."""

import statistics
from collections.abc import Callable, Iterable

from spacy_crfae.evaluation.findings import LENGTHS
from spacy_crfae.evaluation.significance import t_test
from spacy_crfae.experiments import papers
from spacy_crfae.experiments.plans import Plan, Variant
from spacy_crfae.experiments.record import RunRecord

Results = dict[Variant, list[RunRecord]]


def percentages(records: list[RunRecord], key: str) -> list[float]:
    scores = (getattr(record, key) for record in records)
    return [100 * score for score in scores if score is not None]


def length_percentages(records: list[RunRecord], length: str) -> list[float]:
    by_length = (record.test_f_by_length for record in records)
    return [100 * scores[length] for scores in by_length if length in scores]


def tables(plan: Plan, results: Results, corpus: str) -> str:
    parts = [scores_table(plan, results, corpus)]
    if plan.name == "xiao-variants":
        parts.append(side_task_table(results))
    if plan.plot == "lengths":
        parts.append(lengths_table(results))
    return "\n\n".join(parts)


def scores_table(plan: Plan, results: Results, corpus: str) -> str:
    def mean_of(key: str) -> Callable[[Variant], str]:
        return lambda variant: mean_cell(percentages(results[variant], key))

    def against(other: Variant, key: str) -> Callable[[Variant], str]:
        theirs = percentages(results.get(other, []), key)
        return lambda one: "" if one == other else _gain(percentages(results[one], key), theirs)

    baseline, figures = plan.variants[0], papers.paper_f1(plan.paper, corpus)
    columns = {
        "Variant": lambda variant: variant.title,
        "Runs": lambda variant: str(len(results[variant])),
        "Dev F1": mean_of("dev_f"),
        "Dev gain": against(baseline, "dev_f"),
        "Test F1": mean_of("test_f"),
        "Test gain": against(baseline, "test_f"),
    }
    if plan.reference:
        columns[f"Test gain over {plan.reference.title}"] = against(plan.reference, "test_f")
    if corpus == "wnut17":
        columns["Surface F1"] = mean_of("test_surface_f")
    if figures:
        columns[f"Paper, {papers.CORPORA[corpus]}"] = lambda variant: figures.get(variant.name, "")
    return _markdown(columns, ([cell(one) for cell in columns.values()] for one in results))


def side_task_table(results: Results) -> str:
    rows = (
        [
            variant.title,
            mean_cell(percentages(records, "test_side_task_accuracy")),
            papers.SIDE_TASK_ACCURACY[variant.name],
        ]
        for variant, records in results.items()
        if variant.sac
    )
    return _markdown(["Variant", "Side-task accuracy", "Paper, CoNLL-2003"], rows)


def lengths_table(results: Results) -> str:
    rows = [
        [
            variant.title,
            *(mean_cell(length_percentages(records, length)) for length in LENGTHS),
        ]
        for variant, records in results.items()
    ]
    rows.append(["Paper's SAC, CoNLL-2003", *papers.SAC_F1_BY_LENGTH])
    return _markdown(["Test F1 by tokens in the entity", *LENGTHS], rows)


def mean_cell(values: list[float]) -> str:
    if len(values) < 2:
        return "".join(f"{value:.2f}" for value in values)
    return f"{statistics.mean(values):.2f} ± {statistics.stdev(values):.2f}"


def _gain(ours: list[float], theirs: list[float]) -> str:
    if not (ours and theirs):
        return ""
    gain, p_value = f"{statistics.mean(ours) - statistics.mean(theirs):+.2f}", t_test(ours, theirs)
    if p_value is None:
        return gain
    return f"{gain} (p < 0.001)" if p_value < 0.001 else f"{gain} (p = {p_value:.3f})"


def _markdown(heading: Iterable[str], rows: Iterable[list[str]]) -> str:
    lines = [list(heading), *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width - 1) + "-:"[index > 0] for index, width in enumerate(widths)])
    return "\n".join(
        "| " + " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) + " |"
        for first, *rest in lines
    )
