"""Cross-compile the kernels for Arm and for Windows, and run their tests under an emulator.

It needs micromamba, and Debian's gcc-aarch64-linux-gnu and qemu-user for Arm, or
gcc-mingw-w64-x86-64, clang and wine for Windows.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

ROOT = Path(__file__).resolve().parents[1]
PYTHON = "3.11"
PACKAGES = ["numpy==2.0.2", "pytest", "colorama"]
KERNELS = Path("spacy_crfae", "kernels")


def run(folder: Path, command: str, **settings: str) -> None:
    print(f"$ {command}", flush=True)
    if subprocess.call(command.split(), cwd=folder, env=os.environ | settings):
        sys.exit(1)


def set_up(folder: Path, conda_platform: str, wheel_platform: str) -> None:
    """Put that platform's Python in `python`, and what the tests import beside it."""
    python = f"--platform {conda_platform} -c conda-forge python={PYTHON}"
    run(folder, f"micromamba create --quiet --yes --prefix ./python {python}")
    wheels = f"--platform {wheel_platform} --python-version {PYTHON} --only-binary :all:"
    run(folder, f"pip install --quiet --target . {wheels} {' '.join(PACKAGES)}")
    shutil.copytree(ROOT / "spacy_crfae", folder / "spacy_crfae", ignore=_built_files)
    shutil.copy(ROOT / "tests" / "kernels" / "test_twins.py", folder)
    run(folder, f"cython {KERNELS}/_compiled.pyx")


def check_arm(folder: Path) -> None:
    set_up(folder, "linux-aarch64", "manylinux2014_aarch64")
    files = f"-Ipython/include/python{PYTHON} {KERNELS}/_compiled.c -o {KERNELS}/_compiled.so"
    run(folder, f"aarch64-linux-gnu-gcc -O3 -shared -fPIC {files}")
    emulator = "qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu"
    run(folder, f"{emulator} python/bin/python{PYTHON} -m pytest -q test_twins.py")


def check_windows(folder: Path) -> None:
    set_up(folder, "win-64", "win_amd64")
    # MSVC does not run here. Clang can pose as it, which checks that branch of the headers.
    posing = "-target x86_64-pc-windows-msvc -U__clang__ -march=cascadelake -ffreestanding"
    (folder / "string.h").write_text(
        "#include <stddef.h>\nvoid *memcpy(void *, const void *, size_t), *memset(void *, int, "
        "size_t);\nint memcmp(const void *, const void *, size_t);\n"
    )
    (folder / "math.h").write_text(
        "#define INFINITY 1e38f\n#define NAN 0.0f\nfloat logf(float), sqrtf(float);\n"
    )
    strict = "-std=c99 -pedantic-errors -Wno-language-extension-token -Werror=vla -fsyntax-only"
    run(folder, f"clang {posing} {strict} -isystem . -x c {KERNELS}/kernels.h")
    for stand_in in ("string.h", "math.h"):
        (folder / stand_in).unlink()
    # MinGW does not align the stack for vectors.
    flags = "-O3 -shared -DMS_WIN64 -Wa,-muse-unaligned-vector-move -Ipython/include"
    library = f"python/python{PYTHON.replace('.', '')}.dll"
    files = f"{KERNELS}/_compiled.c {library} -o {KERNELS}/_compiled.pyd"
    run(folder, f"x86_64-w64-mingw32-gcc {flags} {files}")
    wine = {"WINEPREFIX": str(folder / "wine"), "WINEDEBUG": "-all"}
    run(folder, "wine python/python.exe -m pytest -q test_twins.py", **wine)
    run(folder, "wineserver --wait", **wine)


def _built_files(_: str, names: list[str]) -> list[str]:
    return [name for name in names if name.endswith((".so", ".c", "__pycache__"))]


def main(targets: Annotated[list[str] | None, typer.Argument(help="arm, windows")] = None) -> None:
    checks = {"arm": check_arm, "windows": check_windows}
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for target in targets or checks:
        with tempfile.TemporaryDirectory() as folder:
            checks[target](Path(folder))


if __name__ == "__main__":
    typer.run(main)
