"""What runs in the workers of an executor. A process sets a job up once, and runs one piece at a time."""

import collections
import contextlib
import dataclasses
import errno
import itertools
import multiprocessing.util
import os
import pickle
import socket
import sys
import tempfile
import threading
import uuid

from . import _core
from ._errors import Error, decode
from ._producer import Producer
from ._results import Batch, gather
from ._running import Delivery, logger
from ._shipment import Shipment, unpack

Message = tuple[bool, str]  # Whether it is a warning, and its text.
MOST_JOBS = 4


@dataclasses.dataclass
class Outcome:
    report: bytes
    files: dict[bytes, bytes]
    kept: Batch
    messages: list[Message]
    worker: str


class _OpenJob:
    def __init__(self, key: str, shipment: Shipment) -> None:
        self._keep = shipment.keep
        self._messages: list[Message] = []
        self._deliveries: list[Delivery] = []
        with contextlib.ExitStack() as resources:
            root = b""
            if not shipment.is_in_place():
                root = os.fsencode(resources.enter_context(tempfile.TemporaryDirectory(prefix="convoy-")))
                shipment.write_below(root)
            config = shipment.config_below(root)
            if threads := _threads_of_dask_worker():
                config[b"job"].setdefault(b"threads", threads)
            self._job = _core.Job(config)
            # To unpickle a class in the process that has defined it would replace its methods with frozen copies.
            for producer in _process.own_producers.get(key) or pickle.loads(shipment.producers):
                self._job.add_producer(producer)
            # These must not refer to this object, since the garbage collector cannot see into the job.
            messages, deliveries = self._messages, self._deliveries
            self._job.on_message(lambda is_warning, text: messages.append((is_warning, decode(text))))
            if self._keep is not None:
                self._job.add_sink(lambda events, tables: deliveries.append((events, tables)), False)
            rank = _claim_rank(key, resources.enter_context(socket.socket(socket.AF_UNIX)))
            self._job.begin_pieces(rank, max(shipment.workers, rank + 1))
            self._resources = resources.pop_all()

    def run(self, order: bytes) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="convoy-") as folder:
            report, files = self._job.run_piece(order, folder)
        kept = gather(self._keep, self._deliveries)
        self._deliveries.clear()
        return Outcome(report, files, kept, self._take_messages(), _process.name)

    def end(self, has_failed: bool) -> list[Message]:
        with self._resources:
            self._job.end_pieces(has_failed)
        return self._take_messages()

    def _take_messages(self) -> list[Message]:
        messages = self._messages.copy()
        self._messages.clear()
        return messages


class _Process:
    def __init__(self) -> None:
        self.name = uuid.uuid4().hex
        self.lock = threading.Lock()
        self.jobs: dict[str, _OpenJob] = {}  # Those that wait for a piece, with the one that has run last at the end.
        self.abandoned: collections.deque[str] = collections.deque(maxlen=1000)
        self.own_producers: dict[str, list[Producer]] = {}  # Of the jobs that this process has started.
        self.ends_jobs_at_exit = False

    def open(self, key: str, packed: bytes) -> _OpenJob:
        if key in self.jobs:
            return self.jobs.pop(key)
        self.end_oldest(left=MOST_JOBS - 1)
        if not self.ends_jobs_at_exit:
            self.ends_jobs_at_exit = True
            # Unlike atexit, this runs in the children of multiprocessing too.
            multiprocessing.util.Finalize(None, self.end_oldest, (0,), exitpriority=0)
        return _OpenJob(key, unpack(packed))

    def end_oldest(self, left: int) -> None:
        """Their results have been given long since, so an error can only be logged."""
        while len(self.jobs) > left:
            try:
                self.jobs.pop(next(iter(self.jobs))).end(has_failed=False)
            except Error as error:
                logger.error("convoy: %s", error)


_process = _Process()
_inherited: list[_Process] = []


def _begin_afresh() -> None:
    """A forked child has none of the threads of its parent's jobs, and so can neither run nor destroy them."""
    global _process
    _inherited.append(_process)
    _process = _Process()


os.register_at_fork(after_in_child=_begin_afresh)


def run_piece(key: str, packed: bytes, order: bytes) -> Outcome:
    with _process.lock:
        if key in _process.abandoned:
            raise Error("the job has been given up")
        try:
            job = _process.open(key, packed)
        except Error as error:
            raise Error(f"a worker on {socket.gethostname()} cannot run the job: {error}") from None
        try:
            outcome = job.run(order)
        except BaseException:
            job.end(has_failed=True)
            raise
        if key in _process.abandoned:
            job.end(has_failed=True)
        else:
            _process.jobs[key] = job
        return outcome


def offer(key: str, producers: list[Producer]) -> None:
    """Lets the workers of this very process use the producers themselves."""
    _process.own_producers[key] = producers


# The next two take no lock, so as not to wait for the piece of another job. A job is out of `jobs` while it runs one.


def end(key: str) -> list[Message]:
    _process.own_producers.pop(key, None)
    job = _process.jobs.pop(key, None)
    return job.end(has_failed=False) if job else []


def abandon(key: str) -> None:
    _process.abandoned.append(key)
    _process.own_producers.pop(key, None)
    if job := _process.jobs.pop(key, None):
        job.end(has_failed=True)


def _threads_of_dask_worker() -> int | None:
    with contextlib.suppress(KeyError, ValueError):
        return int(sys.modules["distributed"].get_worker().state.nthreads)
    return None


def _claim_rank(key: str, holder: socket.socket) -> int:
    """Gives a number that no other worker of the job has on this machine, and which chooses the GPU.

    The socket only holds a name, which is free again when its process dies. The name has the GPU in it, since each
    worker may see other GPUs, or see them in another order.
    """
    gpus = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    for rank in itertools.count():
        try:
            holder.bind(f"\0convoy-{key}-{gpus[rank % len(gpus)][:50]}-{rank // len(gpus)}")
            break
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    return rank
