"""parquet_raw.py FILE EVENTS prints the seconds in which Arrow alone reads the file."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq

PATH, EVENTS = sys.argv[1], int(sys.argv[2])
FOOTER = pq.read_metadata(PATH)


def whole() -> int:
    return int(pq.read_table(PATH).num_rows)


def one_group(group: int) -> int:
    file = pq.ParquetFile(PATH, metadata=FOOTER)
    return int(file.read_row_group(group, use_threads=False).num_rows)


def by_groups() -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return sum(pool.map(one_group, range(FOOTER.num_row_groups)))


def seconds(read: Callable[[], int]) -> float:
    start = time.perf_counter()
    assert read() == EVENTS
    return time.perf_counter() - start


print(min(statistics.median([seconds(read) for _ in range(4)][1:]) for read in (whole, by_groups)))
