import awkward as ak
import numpy as np
import pytest
from support import on_host

import convoy


@pytest.fixture(params=["numpy", "torch_cuda", "cupy_cuda"])
def library(request):
    """Gives the functions that move an array to a library and back."""
    if request.param == "numpy":
        return np.asarray, np.asarray
    if request.param == "cupy_cuda":
        cupy = pytest.importorskip("cupy")
        return cupy.asarray, cupy.asnumpy
    import torch

    return lambda array: torch.from_numpy(array).cuda(), on_host


@pytest.mark.parametrize("seed", range(6))
def test_it_pads_as_awkward_does(seed, library):
    there, back = library
    random = np.random.default_rng(seed)
    counts = random.integers(0, 2 * seed + 1, 20, dtype=np.int32)
    values = random.normal(size=(counts.sum(), 2)).astype(np.float32)
    values[:1] = np.nan
    expected = ak.to_numpy(ak.pad_none(ak.unflatten(values, counts), 4, clip=True))
    for lists in ({"counts": there(counts)}, {"offsets": there(np.concatenate([[0], np.cumsum(counts)]))}):
        padded, mask = map(back, convoy.pad(there(values), 4, fill=-1, **lists))
        assert padded.dtype == np.float32
        np.testing.assert_array_equal(padded, np.ma.filled(expected, -1))
        assert mask.tolist() == (np.arange(4) < counts[:, None]).tolist()


def test_it_needs_to_know_the_lists():
    with pytest.raises(TypeError, match="either offsets or counts"):
        convoy.pad(np.zeros(3), 2)
    for counts in ([2, 2], [1, 1]):
        with pytest.raises(ValueError, match="rows in all, but there are 3 values"):
            convoy.pad(np.zeros(3), 2, counts=np.array(counts, np.uint64))


def test_offsets_need_not_start_at_zero(library):
    there, back = library
    padded, _ = convoy.pad(there(np.arange(11, 16)), 3, offsets=there(np.array([1, 4, 6])))
    assert back(padded).tolist() == [[11, 12, 13], [14, 15, 0]]


def test_masked_values_and_falling_offsets_are_refused():
    with pytest.raises(ValueError, match="masked"):
        convoy.pad(np.ma.array([1, 2], mask=[0, 1]), 2, counts=np.array([2]))
    with pytest.raises(ValueError, match="may not fall"):
        convoy.pad(np.arange(2), 2, offsets=np.array([0, 3, 2]))


@pytest.mark.parametrize("fill", [np.nan, np.inf, 0.5])
def test_integers_are_not_filled_with_what_they_cannot_hold(fill):
    with pytest.raises(ValueError, match="cannot be filled with"):
        convoy.pad(np.arange(2), 3, counts=np.array([2]), fill=fill)
