"""The files of a conda-forge package, without its dependencies and without conda."""

import asyncio
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def unpacked(spec: str, platform: Any, parent: Path) -> Iterator[Path]:
    """Yield a temporary folder in `parent`. The download's checksum is verified."""
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as scratch:
        asyncio.run(_download(spec, platform, Path(scratch)))
        yield Path(scratch)


async def _download(spec: str, platform: Any, folder: Path) -> None:
    from rattler import Client, Gateway
    from rattler.exceptions import GatewayError
    from rattler.package_streaming import download_and_extract

    try:
        found = await Gateway().query(["conda-forge"], [platform], [spec], recursive=False)
        records = [record for channel in found for record in channel]
        if not records:
            sys.exit(f"Error: conda-forge has no build of {spec}.")
        record = max(records, key=lambda record: record.build_number)
        await download_and_extract(Client(), record.url, folder, record.sha256)
    except (GatewayError, OSError) as error:
        sys.exit(f"Error: could not fetch {spec} from conda-forge: {error}")
