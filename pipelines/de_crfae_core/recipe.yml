# What `spacy project run pretrained` knows of German. See docs/other-languages.md.
meta:
  version: "0.1.0"
  description: "A ready German entity recogniser, with a confidence for each entity."
  license: "CC BY-SA 4.0"
  sources:
    - {name: "German Wikipedia", license: "CC BY-SA 4.0"}
    - {name: "GermEval 2014", author: "Benikova et al.", license: "CC BY 4.0"}
    - {name: "de_core_news_lg (word vectors)", author: "Explosion", license: "MIT"}
    - {name: "xlm-roberta-base (states and teacher)", author: "Facebook AI", license: "MIT"}
    - {name: "en_crfae_core (the teacher's labels)", license: "CC BY-SA 4.0"}

# A model-labelled entity loses these from its start. With a capital they may belong to a name, as in
# "Die Zeit", so then they are taken off only at the start of a sentence.
never_first: [der, die, das, den, dem, des, am, im, vom, zum, zur, beim, ins, ans]

# GermEval also marks words that are derived from a name, and compounds that hold one.
gold_labels:
  LOCderiv: [NORP, LANGUAGE, O]
  ORGderiv: [NORP, O]
  OTHderiv: [NORP, LANGUAGE, O]
  PERderiv: [O]
  LOCpart: [O]
  ORGpart: [O]
  OTHpart: [O]
  PERpart: [O]
