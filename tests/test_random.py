"""xk.random: NumPy's Philox stream, the same on every device, and the right distributions."""

import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import INTEGERS, assert_equal, counting, run_python

import xpukern as xk
from xpukern.random import default_rng

TAIL = 1538405664  # Found by search: this word of seed 0 starts with 32 zero bits.
REALS = [np.float32, np.float64]
# Each draw starts where the last ended: in the middle of a block, of a pack or of a group.
SIZES = [None, 3, 0, (2, 2), 5000, 1, (7, 1001), 4099]


def numpy_rng(seed):
    return np.random.Generator(np.random.Philox(seed))


def raw_words(seed, count):
    return np.random.Philox(seed).random_raw(count).tolist()


def at_position(seed, position):
    rng = default_rng(seed)
    rng.__setstate__(rng.__getstate__() | {"position": position})
    return rng


def assert_even(counts):
    """A chi-squared test, at about five standard deviations."""
    freedom = len(counts) - 1
    statistic = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    assert statistic < freedom + 5 * math.sqrt(2 * freedom) + 10


@pytest.mark.parametrize("seed", [0, 2**100 + 1, [1, 2], np.random.SeedSequence(5).spawn(1)[0]])
def test_raw_words_are_numpys(xpu_device, seed):
    assert default_rng(seed).integers(2**64, size=3001, dtype="u8").tolist() == raw_words(
        seed, 3001
    )


def test_the_counter_carries_past_32_bits(xpu_device):
    blocks = 2**32 - 3
    expected = np.random.Philox(1).advance(blocks).random_raw(40)
    assert_equal(at_position(1, 32 * blocks).integers(2**64, size=40, dtype="u8"), expected)


@pytest.mark.parametrize("dtype", REALS)
def test_random_is_numpys(xpu_device, dtype):
    ours, theirs = default_rng(1), numpy_rng(1)
    for size in SIZES:
        values = ours.random(size, dtype)
        assert values.device == xpu_device
        assert_equal(values, np.asarray(theirs.random(size, dtype), dtype))


def test_uniform_scales_random(xpu_device):
    ours, theirs = default_rng(2), numpy_rng(2)
    assert_equal(ours.uniform(-1.5, 7, 999), theirs.random(999) * 8.5 - 1.5)
    low = np.array([0.1, 2, -3])
    assert_equal(ours.uniform(low, [[4], [5]]), theirs.random((2, 3)) * ([[4], [5]] - low) + low)
    assert_equal(ours.uniform(3, 5, 9, dtype="f4"), theirs.random(9, "f4") * 2 + 3)


@pytest.mark.parametrize(
    ("dtype", "low", "choices", "per_word"),
    [("i1", -100, 201, 4), ("i2", -5, 7, 4), ("u2", 9, 65000, 2), ("i4", -3, 1000, 2),
     ("u4", 0, 2**32 - 1, 1), ("i8", -(2**40), 3, 2), ("i8", -(2**63), 3 * 2**62, 0.5),
     ("u8", 1, 2**64 - 1, 0.5), ("i8", 0, 2**32 + 1, 0.5)],
)  # fmt: skip
def test_integers_are_the_digits_of_a_long_fraction(xpu_device, dtype, low, choices, per_word):
    words = raw_words(3, 6000)
    if per_word < 1:
        pairs = zip(words[::2], words[1::2], strict=True)
        digits = [(high << 64 | rest) * choices >> 128 for high, rest in pairs]
    else:
        assert choices**per_word <= 2**32
        digits = [(w * choices ** (i + 1) >> 64) % choices for w in words for i in range(per_word)]
    rng = default_rng(3)
    head, tail = (rng.integers(low, low + choices, size, dtype) for size in (4, len(digits) - 4))
    assert head.dtype == dtype
    assert head.tolist() + tail.tolist() == [low + digit for digit in digits]


@pytest.mark.parametrize("dtype", [np.dtype(bool), *INTEGERS], ids=str)
def test_whole_and_single_valued_ranges(xpu_device, dtype):
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    pieces = np.random.Philox(4).random_raw(5000).view(f"u{dtype.itemsize}")[:5000].tolist()
    rng = default_rng(4)
    values = [rng.integers(low, high, size, dtype, endpoint=True).tolist() for size in (3, 4997)]
    assert values[0] + values[1] == [low + piece % (high - low + 1) for piece in pieces]
    assert_equal(rng.integers(high, high + 1, 5, dtype), np.full(5, high, dtype))


def test_integers_between_arrays(xpu_device):
    words = raw_words(5, 800)
    low, high = np.array([-(2**63), 0, -7, 5]), np.array([2**63 - 1, 3 * 2**61, 7, 5])
    values = default_rng(5).integers(low, xk.asarray(high), (100, 4), endpoint=True)
    bounds = zip(low.tolist() * 100, high.tolist() * 100, words, words[400:], strict=False)
    expected = [a + ((x << 64 | y) * (b - a + 1) >> 128) for a, b, x, y in bounds]
    assert_equal(values, np.reshape(expected, (100, 4)))
    small = default_rng(5).integers([0, 254, 255, 1], 256, (100, 4), np.uint8).numpy()
    assert small.dtype == np.uint8
    assert (set(small[:, 1]), set(small[:, 2])) == ({254, 255}, {255})


@pytest.mark.parametrize("dtype", REALS)
def test_normals_agree_with_cpu(xpu, dtype):
    ours, host = default_rng(6), default_rng(6, device="cpu")
    for size in SIZES:
        expected = host.standard_normal(size, dtype)
        tolerance = 8 * np.finfo(dtype).eps
        xk.testing.assert_close(ours.standard_normal(size, dtype), expected, rtol=tolerance, atol=0)


@pytest.mark.parametrize("dtype", REALS)
def test_normal_scales_standard_normal(xpu_device, dtype):
    z = default_rng(7).standard_normal((50, 3), dtype).numpy()
    assert_equal(default_rng(7).normal(2, 0.3, (50, 3), dtype=dtype), z * 0.3 + 2)
    loc = np.array([1, 2, 3], dtype)
    assert_equal(default_rng(7).normal(loc, xk.asarray(3), (50, 3), dtype=dtype), z * 3 + loc)


@pytest.mark.parametrize("dtype", REALS)
def test_normals_are_normal_and_independent(dtype):
    z = default_rng(8).standard_normal(4_000_000, dtype).numpy()
    for limit in (0.01, 0.5, 1, 2, 3, 4, 4.5):
        expected = z.size * math.erfc(limit / math.sqrt(2)) / 2
        for side in (z, -z):
            assert abs((side > limit).sum() - expected) < 5 * math.sqrt(expected)
    cells = ((1 + xk.erf(xk.asarray(z / math.sqrt(2))).numpy()) * 7.999999).astype(int)
    assert_even(np.bincount(cells[::2] * 16 + cells[1::2]))
    assert_even(np.bincount(cells[1:-1:2] * 16 + cells[2::2]))


@pytest.mark.parametrize("dtype", REALS)
def test_the_far_tail_uses_more_than_32_bits(xpu_device, dtype):
    word = int(np.random.Philox(0).advance(TAIL // 4).random_raw(4)[TAIL % 4])
    assert word < 2**32
    fraction = ((word >> 24) + 0.5) / 2**40 if dtype == np.float32 else (word | 1) / 2**64
    radius = math.hypot(*at_position(0, 8 * TAIL).standard_normal(2, dtype).tolist())
    assert radius == pytest.approx(
        math.sqrt(-2 * math.log(fraction)), float(np.finfo(dtype).eps) * 4
    )


def test_out_is_filled_in_memory_order(xpu_device):
    for order in "CF":
        out = xk.zeros((3, 5), order=order)
        assert default_rng(9).random(out=out) is out
        assert_equal(out, numpy_rng(9).random(out=np.zeros((3, 5), order=order)))
    out = xk.zeros(9)
    default_rng(9).standard_normal(4, out=out[2:6])
    assert out.tolist() == [0, 0, *default_rng(9).standard_normal(4).tolist(), 0, 0, 0]


def test_permutations(xpu_device):
    order = np.argsort(raw_words(10, 7) + np.zeros(7, np.uint64))
    assert_equal(default_rng(10).permutation(7), order)
    a = np.arange(21).reshape(3, 7)
    x = xk.array(a)
    assert_equal(default_rng(10).permutation(x, -1), a[:, order])
    assert_equal(x, a)
    assert default_rng(10).shuffle(x.T) is None
    assert_equal(x, a[:, order])
    assert_equal(default_rng(10).permutation(0), np.arange(0))


@pytest.mark.parametrize(
    "call",
    ["random(-1)", "random(2.5)", "random(3, int)", "random(3, 'f2')", "random((2**40, 2**40))",
     "random(out=np.zeros(3, 'f4'))", "random(2, out=np.zeros(3))", "random(out=np.zeros(6)[::2])",
     "uniform(0, np.inf)", "uniform(np.nan)", "uniform(2, 1)",
     "uniform([0, 2], 1)", "uniform(-1e308, 1e308)", "uniform([0, 0], 1, 3)", "uniform([1j])",
     "normal(0, -1)", "normal(0, [1, -1])", "normal([[1], [2]], 1, 2)", "integers(0)",
     "integers(3, 3)", "integers(3, 2, endpoint=True)", "integers(257, dtype='u1')",
     "integers(-1, 3, dtype='u8')", "integers(3, dtype=bool)", "integers(3, dtype=float)",
     "integers(2**63 + 1)", "integers([1, 5], 5)", "integers([0, -1], 5, dtype='u1')",
     "integers([1, 129], dtype='i1')", "integers(np.nan)", "integers([1, 2], size=3)",
     "permutation(2.5)", "permutation([1, 2], 1)", "shuffle(3)"],
)  # fmt: skip
def test_mistakes_raise_numpys_error_and_use_up_nothing(call):
    with pytest.raises(Exception) as theirs:
        eval(f"rng.{call}", {"rng": numpy_rng(0), "np": np})
    for device in ("cpu",) if "out=np" in call else ("xpu", "cpu"):
        rng = default_rng(0, device=device)
        with pytest.raises(theirs.type):
            eval(f"rng.{call}", {"rng": rng, "np": np})
        assert rng.random().item() == numpy_rng(0).random()


def test_out_must_be_an_array():
    with pytest.raises(TypeError, match="got list"):
        default_rng(0).standard_normal(out=[0.0])


def test_a_generator_stays_on_its_device():
    rng = default_rng(0, device="xpu:0")
    other = xk.ones(3, device="cpu")
    for call in (rng.uniform, rng.normal, rng.integers, rng.permutation, rng.shuffle):
        with pytest.raises(xk.DeviceMismatchError, match="xpu:0 and cpu"):
            call(other)
    with pytest.raises(xk.DeviceMismatchError):
        rng.random(out=np.zeros(3))
    with xk.config(device="cpu"):
        assert rng.normal([1, 2]).device == rng.device == "xpu:0"
    assert default_rng(rng) is rng
    with pytest.raises(ValueError, match="xpu:0, not cpu"):
        default_rng(rng, device="cpu")
    assert default_rng().random().item() != default_rng().random().item()


def test_a_draw_is_one_launch_and_no_transfer(xpu):
    rng = default_rng(0)
    with counting(xpu) as growth:
        xk.synchronize(rng.normal(1, 2, 99), rng.uniform(1, 2, 99), rng.integers(1, 4, 99))
    assert (growth["launches"], growth["bytes_to_device"], growth["bytes_to_host"]) == (3, 0, 0)


def test_copies_continue_independently_and_carry_a_version():
    rng = default_rng(11)
    rng.random(3)
    twins = [copy.copy(rng), copy.deepcopy(rng), pickle.loads(pickle.dumps(rng))]
    for each in (rng, *twins):
        assert_equal(each.random(5), numpy_rng(11).random(8)[3:])
    with pytest.raises(ValueError, match="version 1, got version 2"):
        rng.__setstate__(rng.__getstate__() | {"version": 2})


@pytest.mark.parametrize("device", ["xpu", "cpu"])
def test_threads_share_out_the_stream(device):
    rng = default_rng(12, device=device)
    with ThreadPoolExecutor(8) as pool:
        parts = list(pool.map(lambda _: rng.random(501).numpy(), range(200)))
    assert_equal(np.sort(parts, None), np.sort(numpy_rng(12).random(501 * 200)))


@pytest.mark.reference_drivers
def test_small_work_groups():
    code = """
        ours, theirs = xk.random.default_rng(1), np.random.Generator(np.random.Philox(1))
        assert all(np.array_equal(ours.random(n).numpy(), theirs.random(n)) for n in (999, 999))
    """
    run_python(code, POCL_MAX_WORK_GROUP_SIZE=6)
