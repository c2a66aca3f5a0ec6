"""A function's library and Convoy work on different streams. A stalled stream loses any race between them."""

import contextlib

import awkward as ak
import numpy as np
import pytest
from support import TEST_MODULES, stepped, words

import convoy

GIVEN = words(64, most=2000)
STALL_CYCLES = 100_000_000  # It is about 50 ms.


@pytest.fixture
def torch():
    import torch

    # The first use of a kernel may wait for the whole GPU, which would hide a race.
    ones = torch.ones(4096, dtype=torch.int32, device="cuda")
    torch.cuda._sleep(1), ones.clone(), ones + 0, torch.empty_like(ones).fill_(-1), ones[1:].clone()
    torch.cuda.synchronize()
    return torch


def is_right(function, from_dlpack, first=None):
    """Runs a function that has to copy the words, between two kernels."""
    copy = convoy.producer({"word": "uint32"}, from_dlpack=from_dlpack, on_gpu=True)(function)
    modules = {
        "first": {"words": "source.words"} | (first or {"type": "MultiplyAdd"}),
        "copy": {"type": copy, "words": "first"},
        "last": {"type": "MultiplyAdd", "words": "copy"},
    }
    config = {"plugins": [TEST_MODULES], "modules": modules}
    result = convoy.run(config, {"words": GIVEN}, keep="last", batch=4, device="cuda")
    return ak.array_equal(result.tables["last"].word, stepped(stepped(GIVEN.word)))


class Unordered:
    """Hands an array over without the ordering of its streams, to show that these tests would notice."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **_):
        return self.array.__dlpack__(stream=-1)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("own_stream", [False, True], ids=["default_stream_cuda", "own_stream_cuda"])
def test_the_library_waits_for_the_batch_and_the_host_does_not(torch, own_stream):
    side, still_stalled = torch.cuda.Stream(), []

    def Copy(words, stream):
        with torch.cuda.stream(side) if own_stream else contextlib.nullcontext():
            copy = words.word.clone()
        torch.cuda.current_stream().wait_stream(side)
        copy.record_stream(torch.cuda.current_stream())
        still_stalled.append(not torch.cuda.ExternalStream(stream).query())
        return copy

    stalled = {"type": "Stalled", "seconds": 0.1}
    assert is_right(Copy, torch.from_dlpack, stalled)
    assert sum(still_stalled) > len(still_stalled) / 2
    assert not is_right(Copy, lambda column: torch.from_dlpack(Unordered(column)), stalled)


def test_the_batch_waits_for_the_library_and_the_host_does_not_cuda(torch):
    still_stalled = []

    def Copy(words):
        still_stalled.append(not torch.cuda.current_stream().query())
        copy = torch.full((len(words),), -1, dtype=torch.int32, device="cuda").view(torch.uint32)
        torch.cuda._sleep(STALL_CYCLES)
        return copy.copy_(words.word)

    assert is_right(Copy, torch.from_dlpack)
    assert any(still_stalled)
    assert not is_right(lambda words: Unordered(Copy(words)), torch.from_dlpack)


@pytest.mark.parametrize("reused", [False, True], ids=["dropped_cuda", "reused_cuda"])
def test_a_result_lasts_until_the_batch_has_copied_it(torch, reused):
    buffer = torch.empty(10_000, dtype=torch.uint32, device="cuda")

    def Copy(words, stream):
        copy = buffer[: len(words)].copy_(words.word) if reused else words.word.clone()
        with torch.cuda.stream(torch.cuda.ExternalStream(stream)):
            torch.cuda._sleep(STALL_CYCLES)
        return copy

    assert is_right(Copy, torch.from_dlpack)


def test_cupy_is_ordered_in_both_directions_cuda(torch):
    cupy = pytest.importorskip("cupy")

    def Copy(words):
        column = words.word
        torch.cuda._sleep(STALL_CYCLES)  # Both libraries work on CUDA's default stream.
        return column + np.uint32(0)

    assert is_right(Copy, cupy.from_dlpack, {"type": "Stalled", "seconds": 0.1})


def test_a_batch_that_the_reader_has_dropped_stays_until_its_kernels_have_run_cuda(torch):
    config = {"modules": {"step": {"type": "MultiplyAdd", "words": "source.words"}}}
    copies = []
    with torch.cuda.stream(torch.cuda.Stream()):
        for batch in convoy.batches(
            config, {"words": GIVEN}, keep="step", batch=1, from_dlpack=torch.from_dlpack, on_gpu=True
        ):
            torch.cuda._sleep(STALL_CYCLES // 5)
            copies.append(batch.tables["step"].word.clone())
    torch.cuda.synchronize()
    assert np.concatenate([copy.cpu().numpy() for copy in copies]).tolist() == ak.flatten(stepped(GIVEN.word)).to_list()


def test_a_result_on_the_wrong_side_is_refused_cuda(torch):
    def ToHost(words):
        return words.word.cpu()

    with pytest.raises(convoy.Error, match="the result 'word' is on the host, and must be on GPU 0"):
        is_right(ToHost, torch.from_dlpack)
