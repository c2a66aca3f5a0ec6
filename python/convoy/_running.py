"""A job runs on a thread of its own, so that the caller's thread is free for Ctrl-C, the bar and the batches."""

import atexit
import contextlib
import logging
import os
import queue
import sys
import threading
from collections.abc import Callable, Generator, Iterator

from . import _core
from ._errors import Error, decode

Delivery = tuple[_core.TableView, list[tuple[_core.TableView, _core.View | None]]]

POLL_SECONDS = 0.05
logger = logging.getLogger("convoy")


class Mailbox:
    """Takes batches from the job's sink. It holds few, and so keeps the job from running ahead of its reader."""

    def __init__(self) -> None:
        self.queue: queue.Queue[Delivery | None] = queue.Queue(maxsize=2)
        self.closed = False

    def deliver(self, events: _core.TableView, tables: list[tuple[_core.TableView, _core.View | None]]) -> None:
        self.put((events, tables))

    def put(self, delivery: Delivery | None) -> None:
        while not self.closed:
            with contextlib.suppress(queue.Full):
                return self.queue.put(delivery, timeout=POLL_SECONDS)


def log_message(warnings: list[str], is_warning: bool, text: str) -> None:
    """Logs it, and adds it to `warnings` if it is one."""
    if is_warning:
        warnings.append(text)
    logger.log(logging.WARNING if is_warning else logging.INFO, "convoy: %s", text)


def log_messages(job: _core.Job) -> list[str]:
    """Returns the list in which the warnings will be."""
    warnings: list[str] = []
    job.on_message(lambda is_warning, message: log_message(warnings, is_warning, decode(message)))
    return warnings


def deliveries(job: _core.Job, mailbox: Mailbox, progress: bool | None) -> Generator[Delivery, None, None]:
    """Runs the job. If the generator is left early, for whatever reason, it cancels the job and waits for its end."""
    failures: list[BaseException] = []
    process = os.getpid()
    running = threading.Lock()

    def work() -> None:
        try:
            with running:
                if not mailbox.closed:
                    job.run()
        except BaseException as error:
            failures.append(error)
        mailbox.put(None)
        atexit.unregister(stop)

    def stop(wait: bool = True) -> None:
        mailbox.closed = True
        job.cancel()
        if wait and os.getpid() == process:  # A forked child has none of the job's threads.
            with running:
                atexit.unregister(stop)

    reader = threading.get_ident()
    try:
        # The interpreter waits for ordinary threads before it calls `stop`, and so would wait for an unread batch.
        atexit.register(stop)
        threading.Thread(target=work, name="convoy", daemon=True).start()
        with _progress_bar(job, progress) as update:
            while True:
                if os.getpid() != process:
                    raise Error(
                        "a forked child cannot go on with its parent's batches; call convoy.batches in the child"
                    )
                with contextlib.suppress(queue.Empty):
                    if (delivery := mailbox.queue.get(timeout=POLL_SECONDS)) is None:
                        break
                    yield delivery
                    del delivery
                update()
    except KeyboardInterrupt:
        logger.warning("convoy: finishing the events in flight; interrupt again to leave that to the background")
        raise
    finally:
        # The garbage collector may close the generator on one of the job's own threads, which cannot wait for itself.
        stop(wait=threading.get_ident() == reader)
    if failures:
        raise failures.pop()


@contextlib.contextmanager
def _progress_bar(job: _core.Job, wanted: bool | None) -> Iterator[Callable[[], None]]:
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (is_watched if wanted is None else wanted):
        yield lambda: None
        return

    from tqdm.auto import tqdm

    with tqdm(unit=" events", unit_scale=True, delay=0 if wanted else 0.5) as bar:

        def update() -> None:
            events, share = job.progress()
            if share:
                bar.total = round(events / min(share, 1))
            bar.update(events - bar.n)

        yield update
        update()
