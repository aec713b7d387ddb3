ENTITY_LAYER = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value"


def export(*rows, layers=ENTITY_LAYER):
    body = "".join(row.replace(" ", "\t") + "\t\n" for row in rows)
    return f"#FORMAT=WebAnno TSV 3.3\n{layers}\n\n\n#Text=...\n{body}"


def test_numbers_tie_tokens_and_offsets_give_the_spacing(read):
    content = export(
        "1-1 0-2 🙂 _ _",
        "1-2 3-6 Ivo *[1] FULL\\_NAME[1]",
        "1-3 7-11 Lund *[1] FULL\\_NAME[1]",
        "1-4 11-12 \\; _ _",
        "2-1 14-18 Oslo * LOC",
        "2-2 19-23 Rome * LOC",
    )
    reading = read("a.tsv", content, strict=True)
    assert [sentence.text for sentence in reading.docs[0].sents] == ["🙂 Ivo Lund;", "Oslo Rome"]
    assert reading.entities == [("Ivo Lund", "FULL_NAME"), ("Oslo", "LOC"), ("Rome", "LOC")]
    assert not reading.unannotated


def test_stacked_partial_and_unlabelled_spans(read):
    content = export(
        "1-1 0-4 Oslo *[1]|*[2] ORG[1]|LOC[2]",
        "1-2 5-10 Opera *[1] ORG[1]",
        "1-3 11-15 Ivos _ _",
        "1-3.1 11-14 Ivo * PER",
        "1-4 16-19 Mia * *",
    )
    reading = read("a.tsv", content)
    assert (reading.entities, reading.unannotated) == ([("Oslo Opera", "ORG")], ["Ivos", "Mia"])


def test_a_choice_of_layers_is_the_users(read, refusal):
    layers = "#T_SP=webanno.custom.Mark|\n#T_SP=webanno.custom.Drug|kind|dose"
    content = export("1-1 0-4 Zinc _ SALT LOW", layers=layers)
    assert "--tag-column: Drug.kind, Drug.dose" in refusal("a.tsv", content)
    assert read("a.tsv", content, tag_column="Drug.dose").entities == [("Zinc", "LOW")]


def test_each_annotators_file_is_a_copy(write, read_path, tmp_path):
    write("news.txt/admin.tsv", export("1-1 0-3 Ivo _ _"))
    write("news.txt/ida.tsv", export("1-1 0-3 Ivo * PER"))
    write("news.txt/INITIAL_CAS.tsv", export("1-1 0-3 Ivo", layers=""))
    reading = read_path(tmp_path, strict=True)
    assert (reading.words, reading.entities) == (["Ivo"], [("Ivo", "PER")])


def test_the_only_feature_with_values_is_read(write, read_path, tmp_path):
    layers = "#T_SP=webanno.custom.Drug|note|negated|kind"
    write("admin.tsv", export("1-1 0-4 Zinc _ _ _", "1-2 5-9 salt _ _ _", layers=layers))
    rows = "1-1 0-4 Zinc *[1] false[1] SALT[1]", "1-2 5-9 salt *[1] false[1] SALT[1]"
    write("ida.tsv", export(*rows, layers=layers))
    assert read_path(tmp_path, strict=True).entities == [("Zinc salt", "SALT")]
