"""Independent jobs on several cores. Only their results come back: a theorem stays with the kernel that made it."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from proofs.interpreter import collect_rarely, with_room
from proofs.language.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future
    from multiprocessing.connection import Connection
    from multiprocessing.queues import SimpleQueue

T = TypeVar("T")
Progress = Callable[[int, int], None]
Job = Callable[[Progress | None], T]
"""It must be fit to pickle, and so must what it returns or raises."""

_reports: SimpleQueue[tuple[int, float]]
"""In a worker, where to say what share of a job is done."""


class Workers:
    """Runs each job in this process, when its result is asked for."""

    at_once = False

    def __init__(self, progress: Progress | None = None) -> None:
        self.progress = progress
        self.shares: list[float] = []
        """How much of each job is done."""
        self.first, self.low, self.high = 0, 0, 100

    def start(self, job: Job[T], here: bool = False) -> Callable[[], T]:
        """A function that waits for the job's result; or with `here`, that works it out in this process."""
        self.shares.append(0)
        return (self._put_off if here else self._started)(job, len(self.shares) - 1)

    def count_up_to(self, percent: int) -> None:
        """Have the jobs from now on stand for the progress up to that percentage."""
        self.first, self.low, self.high = len(self.shares), self.high if self.shares else 0, percent

    def renew(self) -> None:
        """Once all jobs are done: where workers are forked, have the next ones start from this process as it is now."""

    def _started(self, job: Job[T], number: int) -> Callable[[], T]:
        return self._put_off(job, number)

    def _put_off(self, job: Job[T], number: int) -> Callable[[], T]:
        def tell(done: int, total: int) -> None:
            self.shares[number] = max(done / max(total, 1), self.shares[number])
            if self.progress and (len(self.shares), self.high) == (1, 100):
                self.progress(done, total)
            else:
                self._tell()

        def run() -> T:
            result = job(tell)
            self.shares[number] = 1
            return result

        return run

    def _tell(self) -> None:
        if self.progress:
            shares = self.shares[self.first :]
            self.progress(int(self.low + (self.high - self.low) * sum(shares) / len(shares)), 100)


class _Processes(Workers):
    """Each job goes to the first process that is free, which is this one while it waits for a result."""

    at_once = True

    def __init__(self, progress: Progress | None, others: int) -> None:
        import multiprocessing

        super().__init__(progress)
        self.reports: SimpleQueue[tuple[int, float]] = multiprocessing.SimpleQueue()
        self.others = min(others, 61)  # Windows cannot wait for more.
        self.forks = multiprocessing.get_start_method() == "fork"
        self.pools: tuple[Executor, Executor] | None = None
        self.jobs: dict[int, tuple[Job[Any], Future[Any]]] = {}

    def renew(self) -> None:
        if self.forks:
            self.close()

    def close(self) -> None:
        for pool in self.pools or ():
            pool.shutdown(cancel_futures=True)
        self.pools = None

    def _started(self, job: Job[T], number: int) -> Callable[[], T]:
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

        if self.pools is None:
            # A pool of processes takes jobs before it has room. With a thread for each, the rest can be taken back.
            processes = ProcessPoolExecutor(self.others, initializer=_prepare, initargs=(self.reports,))
            processes.submit(int)  # It forks now, before there is a thread.
            self.pools = ThreadPoolExecutor(self.others), processes
        threads, pool = self.pools
        self.jobs[number] = job, threads.submit(lambda: pool.submit(_run, job, number).result())
        return partial(self._result, number)

    def _result(self, number: int) -> Any:
        from concurrent.futures import wait

        while not (future := self.jobs[number][1]).done():
            waiting = [at for at, (_, each) in self.jobs.items() if not each.done()][self.others :]
            if waiting and self.jobs[waiting[0]][1].cancel():
                self._do_here(waiting[0])
            else:
                wait([future], timeout=0.1)
                self._tell()
        return future.result()

    def _do_here(self, number: int) -> None:
        from concurrent.futures import Future

        job, outcome = self.jobs[number] = self.jobs[number][0], Future[Any]()
        try:
            outcome.set_result(self._put_off(job, number)())
        except Exception as error:
            outcome.set_exception(error)  # It is raised in its turn, as a worker's is.

    def _tell(self) -> None:
        while not self.reports.empty():
            number, share = self.reports.get()
            self.shares[number] = max(share, self.shares[number])
        super()._tell()


@contextmanager
def workers(count: int, progress: Progress | None = None) -> Iterator[Workers]:
    """That many processes, with this one. The others do not outlive the block, however it ends."""
    if count < 1:
        raise InputError(f"the number of jobs is at least 1, not {count}")
    if count == 1:
        yield Workers(progress)
        return
    import multiprocessing

    others, processes = set(multiprocessing.active_children()), _Processes(progress, count - 1)
    try:
        yield processes
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        processes.close()


@contextmanager
def meanwhile(work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start on work that may turn out not to be needed, in a process that ends with the block."""
    import multiprocessing

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_send, args=(work, sender))

    def result() -> T:
        with suppress(EOFError):
            return cast(T, receiver.recv())
        return work()  # It has failed there, and its error belongs here.

    with sender:
        process.start()
    try:
        yield result
    finally:
        process.kill()
        process.join()
        receiver.close()


def _send(work: Callable[[], object], sender: Connection) -> None:
    _as_worker()
    with suppress(Exception):
        sender.send(with_room(work))


def _prepare(reports: SimpleQueue[tuple[int, float]]) -> None:
    global _reports
    _reports = reports
    _as_worker()


def _as_worker() -> None:
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers."""
    from multiprocessing import parent_process

    parent: Any = parent_process()
    parent.join()
    os._exit(1)


def _run(job: Job[T], number: int) -> T:
    result = with_room(lambda: job(lambda done, total: _reports.put((number, done / max(total, 1)))))
    _reports.put((number, 1))
    return result
