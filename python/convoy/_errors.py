"""The exceptions, and how texts cross to and from the C++ library."""

import os
import traceback


class Error(Exception):
    """A job has failed. The message names the module and the events, and no output was replaced."""

    __module__ = "convoy"


class ConfigError(Error):
    """The config or the arguments have mistakes. The message lists all of them."""

    __module__ = "convoy"


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(message: bytes) -> str:
    return message.decode(errors="backslashreplace")


def describe(error: BaseException) -> bytes:
    """Gives the traceback from the user's first frame on. Convoy's own refusals have none."""
    frames = error.__traceback__
    own = (os.path.dirname(__file__) + os.sep, "<frozen importlib")
    while frames and frames.tb_frame.f_code.co_filename.startswith(own):
        frames = frames.tb_next
    if frames is None and isinstance(error, Error):
        text = str(error)
    else:
        text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    return text.encode(errors="backslashreplace")
