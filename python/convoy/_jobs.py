"""The two ways to run a config."""

import contextlib
import os
from collections.abc import Generator, Iterable, Mapping
from typing import Any

from . import _running
from ._config import Setup, as_list
from ._producer import Producer
from ._results import Batch, Result, gather, make_result
from ._table import FromDlpack, Table

Path = str | os.PathLike[str]
Config = Path | Mapping[str, Any]
Inputs = Path | Iterable[Path] | Mapping[str, Any]
Plugins = Path | Producer | Iterable[Path | Producer]


def run(
    config: Config,
    inputs: Inputs | None = None,
    *,
    keep: str | Iterable[str] = (),
    when: str | None = None,
    events: Any = None,
    set: Mapping[str, Any] | Iterable[str] = (),
    plugins: Plugins = (),
    progress: bool | None = None,
    executor: Any = None,
    **flags: Any,
) -> Result:
    """Runs a job, as `convoy run` does, and gives its tables, its histograms and its report.

    Other Python threads go on meanwhile. Ctrl-C lets the events in flight finish, names the outputs as partial, and
    raises KeyboardInterrupt.

    Args:
        config: A TOML file, or a dict of the same shape. There, a module's "type" may also be a `Producer`.
        inputs: Files that replace those of the source. Or a dict of Awkward arrays, which replaces the source itself:
            `{"particles": array}` is the table "source.particles".
        keep: The tables to give as Awkward arrays, named as in a config: "jets" or "source.Jet".
        when: Keeps only the events that pass these filters, as a module's key of that name does.
        events: For inputs that are arrays: any of the columns `number`, `run`, `luminosity_block` and `weight`.
        set: Changes keys of the config, as in `{"modules.jets.radius": 0.8}`.
        plugins: Further plugins, each a `Producer` or a file.
        progress: Whether to show a bar. If not given, it is shown in a terminal and in a notebook.
        executor: A Dask client or a `concurrent.futures.Executor`, whose workers run the job's pieces. They must see
            the source's files. The config, the producers, the plugins and the files of other modules are sent.
        **flags: Keys of `[job]`, such as `device="cpu"`, `max_events=1000` or `output_dir="out"`.

    Raises:
        ConfigError: The config has mistakes. The message lists all of them.
        Error: The job has failed, and no output file was replaced.
    """
    setup = _set_up(config, inputs, events, set, plugins, flags)
    names = as_list(keep)
    mailbox = _running.Mailbox()
    keeps = bool(names or when)
    if keeps:
        setup.keep(names, when, mailbox.deliver, on_gpu=False)
    job = setup.finish(has_executor=executor is not None)
    warnings = _running.log_messages(job)
    with contextlib.closing(_running.deliveries(job, mailbox, _shows_bar(progress, flags))) as deliveries:
        if executor is None:
            kept = gather(names if keeps else None, deliveries)
        else:
            from ._dispatch import Dispatcher

            dispatcher = Dispatcher(executor, setup.producers.values(), names if keeps else None, mailbox, warnings)
            job.set_executor(dispatcher.run)
            gather(None, deliveries)
            kept = dispatcher.take_kept()
    return make_result(kept, job.plots(), job.report(), warnings)


def batches(
    config: Config,
    inputs: Inputs | None = None,
    *,
    keep: str | Iterable[str],
    when: str | None = None,
    from_dlpack: FromDlpack | None = None,
    on_gpu: bool = False,
    events: Any = None,
    set: Mapping[str, Any] | Iterable[str] = (),
    plugins: Plugins = (),
    progress: bool | None = None,
    **flags: Any,
) -> Generator[Batch, None, None]:
    """Runs a job and yields its kept tables batch after batch, in input order.

    The job waits for its reader, so memory does not grow with the input. A batch stays valid for as long as you hold
    it. Leaving the loop early cancels the job. `batch=1024` sets the most events that a batch has.

    Args:
        from_dlpack: With a function such as `torch.from_dlpack`, each table is a `Table` of that library's arrays.
            An event that lacks a table then has no rows in it.
        on_gpu: Whether those arrays are on the GPU, if the job has one.

    The other arguments and the exceptions are those of `run`.
    """
    if on_gpu and from_dlpack is None:
        raise TypeError("on_gpu needs from_dlpack, such as torch.from_dlpack")
    if "executor" in flags:
        raise TypeError("batches takes no executor; convoy.run does")
    setup = _set_up(config, inputs, events, set, plugins, flags)
    names = as_list(keep)
    mailbox = _running.Mailbox()
    setup.keep(names, when, mailbox.deliver, on_gpu)
    job = setup.finish()
    _running.log_messages(job)
    return _as_batches(_running.deliveries(job, mailbox, _shows_bar(progress, flags)), names, from_dlpack)


def _as_batches(
    deliveries: Generator[_running.Delivery, None, None], names: list[str], from_dlpack: FromDlpack | None
) -> Generator[Batch, None, None]:
    with contextlib.closing(deliveries):
        for headers, tables in deliveries:
            if headers.rows == 0:
                continue
            if from_dlpack is None:
                yield gather(names, [(headers, tables)])
            else:
                views = {name: Table(view, from_dlpack) for name, (view, _) in zip(names, tables)}
                yield Batch(views, Table(headers, from_dlpack))


def _set_up(config: Config, inputs: Any, events: Any, assignments: Any, plugins: Any, flags: dict[str, Any]) -> Setup:
    setup = Setup(config)
    setup.read(inputs, events)
    setup.add_plugins(plugins)
    for key, value in flags.items():
        setup.put(["job", key], value)
    setup.set(assignments)
    return setup


def _shows_bar(progress: bool | None, flags: dict[str, Any]) -> bool | None:
    return False if progress is None and flags.get("quiet") else progress
