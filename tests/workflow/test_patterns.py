from spacy_crfae.evaluation.loading import blank_pipeline
from spacy_crfae.workflow.sources.patterns import matches, read_pattern_files, report_matches


def test_terms_match_any_spelling_of_the_text_and_are_counted(tmp_path, capsys):
    (tmp_path / "per.txt").write_text("Zo\u00eb Holm\nNobody\n", encoding="utf-8")
    nlp, patterns = blank_pipeline("xx"), read_pattern_files([tmp_path / "per.txt"])
    docs = list(nlp.pipe(["Ask Zoe\u0308 Holm.", "Ask <b>Zo\u00eb Ho\u00adlm</b>."]))
    found = [[span.text for span in spans] for spans in matches(patterns, docs, nlp)]
    assert found == [["Zoe\u0308 Holm"], ["Zo\u00eb Ho\u00adlm"]]
    report_matches(patterns, docs, nlp)
    assert "1 of 2 patterns match the data, 2 times" in capsys.readouterr().out
