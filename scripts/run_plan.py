"""Run PLAN on a converted CORPUS, in LANG, on GPU_ID. Further options go to the command."""

from run_command import given_arguments

from spacy_crfae.cli import app

if __name__ == "__main__":
    plan, corpus, lang, gpu_id, *options = given_arguments()
    app(
        [
            *("experiment", plan, f"--corpus={corpus}", f"--lang={lang}", f"--gpu-id={gpu_id}"),
            *(f"--{split}=corpus/{corpus}/{split}.spacy" for split in ("train", "dev", "test")),
            *("--vectors=vectors/table.npz", f"--output=training/experiments/{corpus}", *options),
        ],
        prog_name="spacy crfae",
    )
