"""Writes that a kill or a second writer cannot leave half done, and checksums for damage."""

import json
import os
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dhgnn_cli.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden file beside `path`, which takes its place if the block succeeds."""
    path = path.resolve()  # A link stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def refuse_to_replace(out: Path, inputs: Iterable[Path | str | None]) -> None:
    """Under any of its names, through links too."""
    for path in map(Path, filter(None, inputs)) if out.exists() else ():
        if path.expanduser().exists() and out.samefile(path.expanduser()):
            raise UserError(
                f"Writing to {out} would replace the input {path}.", "Choose another --out."
            )


def checksum(content: Any, arrays: Iterable[Any] = ()) -> str:
    """Of JSON, and of contiguous arrays."""
    total = zlib.crc32(json.dumps(content, sort_keys=True).encode())
    for array in arrays:
        total = zlib.crc32(array.reshape(-1).view("u1"), total)
    return f"{total:08x}"
