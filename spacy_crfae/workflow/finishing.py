"""What is done to a pipeline before each save: `spacy-crfae.Finish.v1` in the presets."""

from collections.abc import Callable
from dataclasses import dataclass

from spacy.language import Language
from spacy.training import Example
from spacy.util import resolve_dot_names

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.calibrating import calibrate
from spacy_crfae.messages import warn
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.pipeline.scrubbing import scrubbed


def create_finish() -> Callable[[Language], Language]:
    return Finish()


@dataclass
class Finish:
    """Calibrates the components that are being trained, and leaves out words and paths."""

    dev: list[Example] | None = None  # by default the config's, and empty to calibrate nothing
    checks_labels: bool = True
    _failures: int = 0

    def __call__(self, nlp: Language) -> Language:
        if self.dev is None:  # only this first time does the config still have its paths
            config = nlp.config.interpolate()
            (corpus,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
            self.dev = list(corpus(nlp))
        frozen = nlp.config["training"]["frozen_components"]
        for name, pipe in nlp.pipeline if self.dev else ():
            if isinstance(pipe, CRFAEEntityRecognizer) and name not in frozen:
                try:
                    calibrate(pipe, nlp, self.dev, checks_labels=self.checks_labels)
                except InputError as error:
                    self._failures += 1
                    if self._failures == 2:  # an untrained network is expected to fail
                        warn(f"This checkpoint's confidences are not calibrated. {error}")
        return scrubbed(nlp)
