"""Bytes from an address, with retries."""

import logging
import time
from collections.abc import Callable
from typing import IO

from dhgnn_cli.errors import UserError

progress_log = logging.getLogger("dhgnn_cli.progress")
"""Gets (name, bytes done, bytes in all or 0) at DEBUG level, with done = -1 at the end."""

PAUSES = (0.3, 1.0)
"""Seconds before each retry."""
TIMEOUT = (10, 30)
"""Seconds to connect, and to wait for more bytes."""
CHUNK = 1 << 16
FINISHED = -1


class _Progress:
    """The part of tqdm's interface that pooch drives."""

    def __init__(self, name: str) -> None:
        self.name, self.done, self.total = name, 0, 0

    def update(self, count: int) -> None:
        self.done += count
        self._report(min(self.done, self.total or self.done))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self._report(FINISHED)

    def _report(self, done: int) -> None:
        progress_log.debug("%s: %d of %d bytes", self.name, done, self.total)


def download(url: str, file: IO[bytes], name: str, verify: Callable[[IO[bytes]], None]) -> None:
    """Fill `file`. A fault that may pass is tried again; so is a UserError from `verify`."""
    for pause in (*PAUSES, None):
        try:
            _transfer(url, file, name)
            verify(file)
            return
        except UserError as error:
            if pause is None or isinstance(error, _Refused):
                raise
            time.sleep(pause)


class _Refused(UserError):
    """An answer that asking again will not change."""


def _transfer(url: str, file: IO[bytes], name: str) -> None:
    import pooch
    from requests import exceptions

    file.seek(0)
    file.truncate()
    progress = _Progress(name)
    try:
        pooch.HTTPDownloader(progress, CHUNK, timeout=TIMEOUT)(url, file, None)
    except exceptions.HTTPError as error:
        answer = error.response
        assert answer is not None
        fault = UserError if answer.status_code >= 500 or answer.status_code == 429 else _Refused
        raise fault(f"the server answered {answer.status_code} {answer.reason}") from error
    except exceptions.ChunkedEncodingError as error:
        raise UserError("the download was cut off") from error
    except exceptions.SSLError as error:
        raise _Refused("the server's certificate could not be verified") from error
    except (exceptions.ConnectionError, exceptions.Timeout) as error:
        raise UserError("no answer from the server (is the network up?)") from error
    except (exceptions.RequestException, ValueError) as error:
        raise _Refused(str(error)) from error
    finally:
        progress.close()
    file.seek(0)
    start = file.read(512).lstrip()
    if not start:
        raise UserError("the server sent nothing")
    if start.startswith(b"<"):
        raise _Refused("the server sent an HTML page in place of the data")
