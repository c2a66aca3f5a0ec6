"""Hands the pieces of a job to an executor, and takes their results."""

import concurrent.futures as futures
import contextlib
import queue
import uuid
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from . import _worker
from ._errors import Error
from ._producer import Producer
from ._results import Batch, concatenate
from ._running import POLL_SECONDS, Mailbox, log_message
from ._shipment import pack

if TYPE_CHECKING:
    from ._core import Handout

# Dask's scheduler would hold a copy for each piece, so a larger shipment is sent to the cluster once.
MOST_BYTES_IN_A_TASK = 100_000


class Dispatcher:
    def __init__(
        self,
        executor: Any,
        producers: Iterable[Producer],
        keep: list[str] | None,
        mailbox: Mailbox,
        warnings: list[str],
    ) -> None:
        """`warnings` has those of this process, and gets the workers' too. The job stops once `mailbox` is closed."""
        self._dask = executor if hasattr(executor, "get_executor") else None
        self._executor = executor if self._dask is None else self._dask.get_executor(pure=False)
        if not isinstance(self._executor, futures.Executor):
            raise TypeError(f"executor must be a Dask client or a concurrent.futures.Executor, not {executor!r}")
        self._producers = list(producers)
        self._keep = keep
        self._mailbox = mailbox
        self._warnings = warnings
        self._said: set[str] = set()
        self._kept: dict[int, Batch] = {}
        self._pending: dict[futures.Future[_worker.Outcome], int] = {}
        self._workers: set[str] = set()
        self._has_ended = False
        self._key = uuid.uuid4().hex

    def run(self, handout: "Handout") -> int:
        """Returns the number of workers that have taken part."""
        self._said.update(self._warnings)
        _worker.offer(self._key, self._producers)
        try:
            self._run_pieces(handout)
            if not self._mailbox.closed:
                self._end_in_workers()
        except Error:
            raise
        except Exception as error:
            raise Error(f"the executor cannot be used: {type(error).__name__}: {error}") from None
        finally:
            self._abandon()
        return len(self._workers)

    def take_kept(self) -> Batch:
        return concatenate([self._kept.pop(place) for place in sorted(self._kept)])

    def _run_pieces(self, handout: "Handout") -> None:
        if self._dask is not None and self._dask.status == "closed":
            raise Error("the Dask client is closed")
        shipment = pack(handout, self._producers, self._keep, self._workers_on_a_machine())
        if self._dask is not None and len(shipment) > MOST_BYTES_IN_A_TASK:
            shipment = self._dask.submit(bytes, shipment, pure=False)
        done: queue.SimpleQueue[futures.Future[_worker.Outcome]] = queue.SimpleQueue()
        orders = handout["orders"]
        submitted = 0
        while not self._mailbox.closed and (self._pending or submitted < len(orders)):
            # Pieces are committed between the submissions, so that their results do not pile up.
            if done.empty() and submitted < len(orders):
                future = self._executor.submit(_worker.run_piece, self._key, shipment, orders[submitted])
                self._pending[future] = submitted
                submitted += 1
                future.add_done_callback(done.put)
            elif finished := _next_of(done):
                place = self._pending.pop(finished)
                self._take(handout, place, _outcome_of(finished, place, len(orders)))

    def _take(self, handout: "Handout", place: int, outcome: _worker.Outcome) -> None:
        self._log(outcome.messages)
        handout["commit"](place, outcome.report, outcome.files)
        self._workers.add(outcome.worker)
        self._kept[place] = outcome.kept

    def _log(self, messages: list[_worker.Message]) -> None:
        """Every worker says the same things, and they are shown once."""
        for is_warning, text in messages:
            if text not in self._said:
                self._said.add(text)
                log_message(self._warnings, is_warning, text)

    def _end_in_workers(self) -> None:
        """Only Dask's workers and this process can be reached. Others end the job when they need the room, or exit."""
        self._log(_worker.end(self._key))
        answers = self._dask.run(_worker.end, self._key, on_error="return") if self._dask is not None else {}
        for answer in answers.values():
            if isinstance(answer, Error):
                raise Error(str(answer))
            if isinstance(answer, list):  # A worker that has died meanwhile has delivered its pieces.
                self._log(answer)
        self._has_ended = True

    def _abandon(self) -> None:
        if self._has_ended:
            return
        _worker.abandon(self._key)
        with contextlib.suppress(Exception):  # The executor may be what has failed, and that is reported already.
            for future in self._pending:
                future.cancel()
            if self._dask is not None:
                self._dask.run(_worker.abandon, self._key, on_error="ignore")

    def _workers_on_a_machine(self) -> int:
        if self._dask is not None:
            hosts = Counter(urlsplit(worker).hostname for worker in self._dask.nthreads() if "inproc" not in worker)
            return max(hosts.values(), default=1)
        return (
            1 if isinstance(self._executor, futures.ThreadPoolExecutor) else getattr(self._executor, "_max_workers", 1)
        )


def _next_of(done: "queue.SimpleQueue[futures.Future[_worker.Outcome]]") -> futures.Future[_worker.Outcome] | None:
    try:
        return done.get(timeout=POLL_SECONDS)
    except queue.Empty:
        return None


def _outcome_of(future: futures.Future[_worker.Outcome], place: int, pieces: int) -> _worker.Outcome:
    try:
        return future.result()
    except Error as error:
        raise Error(str(error)) from None
    except (Exception, futures.CancelledError) as error:
        raise Error(f"the executor could not run piece {place} of {pieces}: {type(error).__name__}: {error}") from None
