"""The compiled kernels and the package layout. The metadata is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# No -march flag: the kernels choose their vector instructions at run time.
FLAGS = ["-O3", "-fno-trapping-math", "-ffp-contract=fast"]
HEADERS = sorted(map(str, Path("spacy_crfae").glob("*/*.h")))

extensions = cythonize(
    [
        Extension(
            f"spacy_crfae.{package}._kernels",
            [f"spacy_crfae/{package}/_kernels.pyx"],
            depends=HEADERS,
            include_dirs=["spacy_crfae"],
            extra_compile_args=FLAGS,
        )
        for package in ("crf", "inference", "matmul", "nn")
    ]
)
for extension in extensions:
    # Without a compiler the torch code runs instead. `cythonize` would drop this setting.
    extension.optional = True

setup(
    packages=[*find_packages(include=["spacy_crfae*"]), "spacy_crfae.configs"],
    package_dir={"spacy_crfae.configs": "configs"},
    package_data={
        "spacy_crfae.configs": ["*.cfg"],
        "spacy_crfae.features": ["lists/*"],
        "spacy_crfae.report": ["templates/*"],
        "": ["*.pyx", "*.h"],
    },
    include_package_data=False,
    ext_modules=extensions,
)
