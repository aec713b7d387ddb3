"""The compiled kernels and the package layout. The metadata is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

KERNELS = Path("spacy_crfae/kernels")
# No -march flag: the kernels choose their vector instructions at run time.
FLAGS = (
    [] if sys.platform == "win32" else ["-O3", "-g0", "-fno-trapping-math", "-ffp-contract=fast"]
)

(extension,) = cythonize(
    Extension(
        "spacy_crfae.kernels._compiled",
        [(KERNELS / "_compiled.pyx").as_posix()],
        depends=sorted(path.as_posix() for path in KERNELS.glob("*.h")),
        extra_compile_args=FLAGS,
    )
)
# Without a compiler the NumPy twins run instead. `cythonize` would drop this setting.
extension.optional = not os.environ.get("SPACY_CRFAE_REQUIRE_KERNELS")

setup(
    packages=[*find_packages(include=["spacy_crfae*"]), "spacy_crfae.configs"],
    package_dir={"spacy_crfae.configs": "configs"},
    package_data={
        "spacy_crfae.configs": ["*.cfg"],
        "spacy_crfae.features": ["lists/*"],
        "spacy_crfae.report": ["templates/*"],
        "spacy_crfae.workflow.sources": ["*.txt"],
    },
    include_package_data=False,
    ext_modules=[extension],
)
