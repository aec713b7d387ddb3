"""A vector table as a `.npz` file.

It is read whole and verified, at about a millisecond for each MB. A mapped file would go unchecked,
and would kill the process with SIGBUS if it were written over while in use.
"""

import io
from pathlib import Path
from typing import Any

import numpy as np

from spacy_crfae.errors import InputError
from spacy_crfae.vectors.table import VectorTable

FORMAT = 2
_DAMAGED = "damaged, or not a table from `spacy crfae vectors`. Copy it again, or build it again."


def to_bytes(table: VectorTable) -> bytes:
    arrays: Any = {name: np.ascontiguousarray(one) for name, one in table.to_arrays().items()}
    checksum = np.frombuffer(bytes.fromhex(table.checksum), dtype=np.uint8)
    np.savez(buffer := io.BytesIO(), format=FORMAT, checksum=checksum, **arrays)
    return buffer.getvalue()


def read(source: Path | bytes) -> VectorTable:
    name = source if isinstance(source, Path) else "The saved vector table"
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        try:
            arrays = dict(np.load(file))  # which checks each array's CRC
            if (version := int(arrays["format"])) <= FORMAT:
                table = VectorTable.from_arrays(arrays)
                if version == 1 or arrays["checksum"].tobytes().hex() == table.checksum:
                    return table
        except Exception:  # zipfile and NumPy have an error for each damaged field
            raise InputError.at(name, None, _DAMAGED) from None
    newer = f"has format {version}. Upgrade spacy-crfae to read it."
    raise InputError.at(name, None, newer if version > FORMAT else _DAMAGED)
