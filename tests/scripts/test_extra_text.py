from extra_text import choose_texts, richest_in_names


def test_each_source_gives_its_words_without_its_markup(tmp_path):
    files = {
        "reuters/training/1": "ACME &lt;ACM> EXPANDS\n  It bought\n  &lt;Bolt Ltd>.",
        "reuters/test/2": "ACME NET\n  Shr 5 cts vs 4 cts",
        "ieer/APW_1": '<DOCNO>1</DOCNO><TEXT>\n\t<b_enamex type="X">Ida<e_enamex> won.\n'
        "\tShe said ``yes''.</TEXT>",
        "brown/ca01": "\n\tThe/at mayor/nn left/vbd ;/. ;/. 1/2/cd stayed/vbd ./.\n",
        "abc/rural.txt": "Rain due\nFarmers\nwait.",
        "rte/a.xml": "<pair><t>Salt &amp; Co. grew.</t><h>It shrank.</h></pair>",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert choose_texts(tmp_path, "news") == [
        "ACME EXPANDS\n\nIt bought Bolt Ltd.",
        'Ida won.\n\nShe said "yes".',
        "The mayor left; 1/2 stayed.",
        "Rain due\n\nFarmers wait.",
        "Salt & Co. grew.",
    ]


def test_distinct_texts_with_most_names_fill_the_budget():
    texts = ["we met them today", "we met Ida today", "we met Ida, Bo", "we met Ida, Bo"]
    assert list(richest_in_names(texts, words=5)) == ["we met Ida, Bo", "we met Ida today"]


def test_social_text_leaves_out_retweets_and_annotation(tmp_path):
    files = {
        "twitter_samples/positive_tweets.json": '{"text": "tea &amp;\\ncake"}\n'
        '{"text": "RT tea", "retweeted_status": {}}\n',
        "comparative_sentences/labeledSentences.txt": "<cs-1>\nit is louder .\n 2_phone (louder)",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    assert choose_texts(tmp_path, "social") == ["tea & cake", "it is louder ."]
