title: "Entity recognition with crfae_ner"
description: "Train, calibrate, evaluate and package a pipeline. docs/training.md has the details."

# A variable that is "" is unset. docs/training.md gives what is then done.
vars:
  # starter, wnut17, conll2003, ontonotes, or a name for your own corpus in data_dir.
  corpus: "starter"
  data_dir: ""
  lang: "en"
  # How to read an unusual corpus. See docs/data.md.
  encoding: ""
  format: ""
  word_column: ""
  tag_column: ""
  labels: ""
  map_labels: ""
  # A preset in configs/.
  config: "crfae"
  steps: ""
  # Pipelines or text files. Those under downloads/ are fetched. "auto" is en_crfae_core for the
  # starter corpus, and two releases of en_core_web_lg for any other.
  vectors: "auto"
  vector_width: ""
  vectors_mb: ""
  # What a teacher labels for `accurate` or `fast`: "news", "social", "news+social", your own text,
  # or "none". "auto" is news for `accurate`, and none for `fast`.
  extra_text: "auto"
  # The preset that labels it: "transformer" or "transformer_large".
  teacher: "transformer"
  # For the experiments.
  seeds: ""
  share: ""
  settings: ""
  # For building a ready pipeline. See docs/other-languages.md, and docs/pretrained.md for English.
  text_dir: "assets/open_text"
  english_dir: ""
  gold: ""
  gold_dev: ""
  gold_labels: ""
  encoder: ""
  work_dir: ""
  types_dir: ""
  test_dir: ""
  label_parts: -1
  gpu: -1
  seed: 0
  version: "0.1.0"
  # Any other options of the steps. On the command line, begin each value with a space.
  read_options: ""
  config_options: ""
  vector_options: "--width 300"
  experiment_options: ""

directories: ["corpus", "packages", "training", "vectors"]

workflows:
  all: [fetch, convert, vectors, check, distill, configure, train, calibrate, package, evaluate]
  score: [fetch, convert, vectors, distill, configure, train, calibrate, evaluate]
  pretrained: [pretrained-build]
  # The papers' experiments. See docs/method.md.
  methods: [fetch, convert, vectors, plan-methods]
  wu-roles: [fetch, convert, vectors, plan-wu-roles]
  wu-features: [fetch, convert, vectors, plan-wu-features]
  wu-train-dev: [fetch, convert, vectors, plan-wu-train-dev]
  wu-data-size: [fetch, convert, vectors, plan-wu-data-size]
  wu-lambda: [fetch, convert, vectors, plan-wu-lambda]
  xiao-sac: [fetch, convert, vectors, plan-xiao-sac]
  xiao-contextual: [fetch, convert, vectors, plan-xiao-contextual]
  xiao-variants: [fetch, convert, vectors, plan-xiao-variants]
  xiao-length: [fetch, convert, vectors, plan-xiao-length]

commands:
  - name: fetch
    help: "Check that the corpus is there, and download it if it is public"
    script:
      - 'python scripts/prepare_corpus.py fetch ${vars.corpus} "--data-dir=${vars.data_dir}"'

  - name: convert
    help: "Convert the corpus to .spacy files"
    script:
      - >-
        python scripts/prepare_corpus.py convert ${vars.corpus} "--data-dir=${vars.data_dir}"
        --lang ${vars.lang} ${vars.read_options} "--encoding=${vars.encoding}" "--format=${vars.format}"
        "--word-column=${vars.word_column}" "--tag-column=${vars.tag_column}" "--labels=${vars.labels}"
        "--map-labels=${vars.map_labels}"

  - name: vectors
    help: "Build the table of word vectors"
    script:
      - >-
        python scripts/build_vectors.py ${vars.corpus} ${vars.vectors} ${vars.vector_options}
        --width=${vars.vector_width} --output vectors/table.npz
    outputs:
      - "vectors/table.npz"

  - name: check
    help: "Look for faults in the annotation"
    script:
      - >-
        python -m spacy crfae check corpus/${vars.corpus}/train.spacy corpus/${vars.corpus}/dev.spacy
        --lang ${vars.lang} --vectors vectors/table.npz
    deps:
      - "corpus/${vars.corpus}/train.spacy"
      - "vectors/table.npz"

  - name: distill
    help: "Gather the training data. For `accurate` and `fast`, add any text that a teacher labels"
    script:
      - >-
        python scripts/gather_training_data.py ${vars.corpus} ${vars.config} "${vars.extra_text}"
        --teacher ${vars.teacher} --lang ${vars.lang} --gpu-id ${vars.gpu}
    deps:
      - "corpus/${vars.corpus}/train.spacy"

  - name: configure
    help: "Fit the preset's number of steps to the corpus"
    script:
      - >-
        python scripts/run_command.py config ${vars.config} ${vars.config_options} --lang ${vars.lang}
        --steps=${vars.steps} --train training/${vars.corpus}/${vars.config}/train.spacy
        --output training/${vars.corpus}/${vars.config}/config.cfg
    deps:
      - "training/${vars.corpus}/${vars.config}/train.spacy"

  - name: train
    help: "Train, or resume training, and keep the checkpoint that is best on dev"
    script:
      - >-
        python scripts/train_pipeline.py ${vars.corpus} ${vars.config} --vectors-mb=${vars.vectors_mb}
        --seed ${vars.seed} --gpu-id ${vars.gpu}
    deps:
      - "training/${vars.corpus}/${vars.config}/config.cfg"
      - "training/${vars.corpus}/${vars.config}/train.spacy"
      - "corpus/${vars.corpus}/dev.spacy"
      - "vectors/table.npz"
    outputs:
      # The weights alone: calibrating changes the folder, which would make this step run again.
      - "training/${vars.corpus}/${vars.config}/model-best/crfae_ner/model"

  - name: calibrate
    help: "Fit the temperature of the confidences on dev"
    script:
      - >-
        python -m spacy crfae calibrate training/${vars.corpus}/${vars.config}/model-best
        corpus/${vars.corpus}/dev.spacy
    deps:
      - "training/${vars.corpus}/${vars.config}/model-best"

  - name: package
    help: "Build an installable wheel under packages/"
    script:
      - >-
        python -m spacy crfae package training/${vars.corpus}/${vars.config}/model-best packages
        --name ${vars.config}_${vars.corpus} --version ${vars.version}
        --evaluate corpus/${vars.corpus}/test.spacy --force
    deps:
      - "training/${vars.corpus}/${vars.config}/model-best"
      - "corpus/${vars.corpus}/test.spacy"
    outputs:
      - "packages/${vars.lang}_${vars.config}_${vars.corpus}-${vars.version}/dist"

  - name: evaluate
    help: "Score on test, and tag a few sentences"
    script:
      - >-
        python -m spacy crfae evaluate training/${vars.corpus}/${vars.config}/model-best
        corpus/${vars.corpus}/test.spacy --gpu-id ${vars.gpu}
        --output training/${vars.corpus}/${vars.config}/metrics.json
      - "python scripts/show_entities.py training/${vars.corpus}/${vars.config}/model-best ${vars.corpus}"
    deps:
      - "training/${vars.corpus}/${vars.config}/model-best"

  - name: pretrained-build
    help: "Build a ready pipeline and its wheel from raw text, or go on with a stopped build"
    script:
      - >-
        python -m pipelines.recipe build "${vars.text_dir}" --lang ${vars.lang} "--vectors=${vars.vectors}"
        "--english-dir=${vars.english_dir}" "--gold=${vars.gold}" "--gold-dev=${vars.gold_dev}"
        "--gold-labels=${vars.gold_labels}" "--encoder=${vars.encoder}" "--types-dir=${vars.types_dir}"
        "--test-dir=${vars.test_dir}" --label-parts=${vars.label_parts} "--work-dir=${vars.work_dir}"
        --seed ${vars.seed} --gpu-id ${vars.gpu}

  - name: pretrained-publish
    help: "Replace the language's pipeline in pipelines/ with the one that was built"
    script: ['python -m pipelines.recipe publish --lang ${vars.lang} "--work-dir=${vars.work_dir}"']

  - name: plan-methods
    help: "Both methods"
    script:
      - >-
        python scripts/run_plan.py methods ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-wu-roles
    help: "Features as input and output"
    script:
      - >-
        python scripts/run_plan.py wu-roles ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-wu-features
    help: "Each feature's worth"
    script:
      - >-
        python scripts/run_plan.py wu-features ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-wu-train-dev
    help: "Training on dev too"
    script:
      - >-
        python scripts/run_plan.py wu-train-dev ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-wu-data-size
    help: "Less data"
    script:
      - >-
        python scripts/run_plan.py wu-data-size ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-wu-lambda
    help: "Reconstruction weights"
    script:
      - >-
        python scripts/run_plan.py wu-lambda ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-xiao-sac
    help: "SAC"
    script:
      - >-
        python scripts/run_plan.py xiao-sac ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-xiao-contextual
    help: "SAC with contextual vectors"
    script:
      - >-
        python scripts/run_plan.py xiao-contextual ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-xiao-variants
    help: "SAC's variants"
    script:
      - >-
        python scripts/run_plan.py xiao-variants ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}

  - name: plan-xiao-length
    help: "F1 by entity length"
    script:
      - >-
        python scripts/run_plan.py xiao-length ${vars.corpus} ${vars.lang} ${vars.gpu} ${vars.experiment_options}
        --seeds=${vars.seeds} --share=${vars.share} --settings=${vars.settings} --steps=${vars.steps}
