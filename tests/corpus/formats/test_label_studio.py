def region(start=0, end=4, text="Mira", label="PER", **fields):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"type": "labels", "from_name": "kind", "value": value, **fields}


def task(*results, text="Mira rows", **fields):
    return {"data": {"story": text}, "annotations": [{"result": r} for r in results], **fields}


def test_only_finished_annotations_are_gold(read):
    cancelled = task(annotations=[{"result": [region()], "was_cancelled": True}])
    suggested = task(predictions=[{"result": [region()]}], drafts=[{"result": [region()]}])
    reading = read("a.json", [cancelled, suggested, task([], text="Kept")])
    assert (reading.words, reading.entities) == (["Kept"], [])
    assert "Skipped 2: task with no finished annotation" in reading.said


def test_quotes_show_which_key_holds_the_text(read):
    data = {"text": "A headline", "story": "Mira rows"}
    assert read("a.json", [task([region()], data=data)]).words == ["Mira", "rows"]


def test_an_unclear_text_key_must_be_named(read, refusal):
    tasks = [task([], data={"title": "A headline", "story": "Mira rows"})]
    assert "--word-column" in refusal("a.json", tasks)
    assert read("a.json", tasks, word_column="story").words == ["Mira", "rows"]


def test_quotes_reveal_utf16_offsets(read):
    tasks = [task([region(start, start + 4)], text="🚣🚣 Mira rows") for start in (3, 5)]
    assert read("a.json", tasks, strict=True).entities == [("Mira", "PER")] * 2


def test_a_quote_that_fits_in_no_way_is_refused(refusal):
    message = refusal("a.json", [task([]), task([region(text="Holm")])])
    assert "record 2: the PER span from 0 to 4 covers 'Mira', but is quoted as 'Holm'" in message


def test_annotators_who_agree_need_no_repair(read):
    reading = read("a.json", [task([region()], [region()])], strict=True)
    assert reading.entities == [("Mira", "PER")]


def test_ground_truth_settles_a_disagreement(read):
    disputed = task([region()], [region(label="ORG")])
    reading = read("a.json", [disputed])
    assert reading.entities == [("Mira", "PER")]
    assert reading.repairs == {"task whose annotators disagree, read from the first": 1}
    disputed["annotations"][1]["ground_truth"] = True
    assert read("a.json", [disputed], strict=True).entities == [("Mira", "ORG")]


def test_json_min_repeats_a_task_for_each_annotator(read):
    rows = [
        {
            "id": id_,
            "story": "Mira rows",
            "annotation_id": n,
            "kind": [region(label=label)["value"]],
        }
        for n, (id_, label) in enumerate([(1, "PER"), (1, "ORG"), (2, "LOC")], start=1)
    ]
    reading = read("a.json", rows)
    assert reading.entities == [("Mira", "PER"), ("Mira", "LOC")]
    assert reading.repairs == {"task whose annotators disagree, read from the first": 1}


def test_relations_and_choices_are_not_entities(read):
    others = [
        {"type": "relation", "from_id": "a", "to_id": "b"},
        {"value": {"choices": ["sport"]}},
        {"value": {"start": 0, "end": 4, "choices": ["sure"]}},
    ]
    assert read("a.json", [task([*others, region()])], strict=True).entities == [("Mira", "PER")]


def test_a_region_with_no_label_is_refused(refusal):
    unlabelled = {"value": {"start": 0, "end": 4, "taxonomy": [["PER"]]}}
    assert "is not a span" in refusal("a.json", [task([unlabelled])])


def test_tag_column_picks_a_control(read, refusal):
    tasks = [task([region(), region(label="ROWER", from_name="role")])]
    assert read("a.json", tasks, tag_column="role").entities == [("Mira", "ROWER")]
    assert "--tag-column roll is in no record" in refusal("a.json", tasks, tag_column="roll")
