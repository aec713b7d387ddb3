# What `spacy project run pretrained` needs to know of English. See docs/pretrained.md.
meta:
  version: "0.2.0"
  description: "A ready English entity recogniser, with a confidence for each entity."
  license: "CC BY-SA 4.0"
  sources:
    - {name: "Wikipedia, Wikinews and other open text", license: "CC BY-SA 4.0 and others"}
    - {name: "en_core_web_lg (word vectors)", author: "Explosion", license: "MIT"}
    - {name: "en_core_web_trf (teacher)", author: "Explosion", license: "MIT"}
    - {name: "en_core_web_sm (parts of speech)", author: "Explosion", license: "MIT"}
    - {name: "roberta-base (states)", author: "Facebook AI", license: "MIT"}

teacher: "downloads/en_core_web_trf-3.8.0"
pretraining_words: 6050000
vectors: ["downloads/en_core_web_lg-3.5.0", "downloads/en_core_web_lg-3.8.0"]
vector_width: 200
vectors_mb: 29

# The teacher counts these as part of a name, and the annotated sets do not.
articles: ["the"]
possessives: ["'s", "’s", "'", "’"]

# Each has its place under `test_dir`, and its own label for each of ours that it has.
test_sets:
  Worldwide: &worldwide
    path: "worldwide_dev"
    columns: [1, 2]
    sentences_a_document: 10
    labels: {PERSON: Person, ORG: Organization, GPE: Location, LOC: Location, FAC: Facility, NORP: NORP,
      MONEY: Money, PRODUCT: Product}
  WikiGold:
    path: "wikigold/wikigold.conll.txt"
    labels: {PERSON: PER, ORG: ORG, GPE: LOC, LOC: LOC, FAC: LOC}
  Worldwide in lower case:
    <<: *worldwide
    in_lower_case: true
  WNUT17:
    path: "wnut17/emerging.dev.conll"
    labels: {PERSON: person, GPE: location, LOC: location, FAC: location}
