"""What is fused, what it costs, and that memory stays bounded."""

import numpy as np
import pytest
from support import assert_equal, assert_same_bits, counting, random_values

import xpukern as xk


def chain(a, b):
    return ((a + b) * a - b / 3 + 1) * (a - 2) / (b * b + 1)


def stored(dtype, shape, seed=0):
    host = random_values(dtype, shape, seed)
    return host, xk.asarray(host)


@pytest.mark.parametrize("size", [10, 100_003])
def test_a_chain_is_one_launch_and_needs_only_its_result(xpu, size):
    (a, x), (b, y) = stored("float32", size), stored("float32", size, 1)
    xk.empty_cache()
    with counting(xpu) as growth:
        result = chain(x, y)
        xk.synchronize(result)
    assert growth["launches"] == 1
    assert growth["memory_cached"] == 0
    assert result.nbytes <= growth["memory_in_use"] <= max(result.nbytes * 9 / 8, 512)
    assert_same_bits(result, chain(a, b))


def test_without_fusion_each_operation_launches_at_its_call(xpu):
    (a, x), (b, y) = stored("float32", 10), stored("float32", 10, 1)
    with xk.config(fusion=False), counting(xpu) as growth:
        result = chain(x, y)
        result += 1
    assert growth["launches"] == 11
    assert_same_bits(result, chain(a, b) + 1)


@pytest.mark.parametrize(
    "compute",
    [
        lambda a: (a.astype(np.int32) * 2).astype(np.float32) + a,
        lambda a: (a[0] * 2) + (a[:, :1] - 1) * a,
        lambda a: (a * 2).T - a.T,
        lambda a: a[2:] + a[:-2] - 2 * a[1:-1],
        lambda a: abs(a - 1).max(axis=1),
        lambda a: (np.zeros_like(a) + 1)[None] * a,
    ],
    ids=["casts", "broadcasts", "transposes", "shifted views", "reduction", "fills"],
)
def test_what_fuses(xpu, compute):
    a, x = stored("float32", (12, 20))
    with counting(xpu) as growth:
        assert_same_bits(compute(x), compute(a))
    assert growth["launches"] == 1


def test_assignments_fuse_with_their_right_side(xpu):
    (a, x), (b, y) = stored("float32", (12, 20)), stored("float32", (12, 20), 1)

    def update(u, v):
        u[1:-1, 1:-1] = v[2:, 1:-1] + v[:-2, 1:-1] - 2 * v[1:-1, 1:-1]
        u[:, 0] = u[:, 0] * 2 + 1
        u[3:] += v[3:] * v[:-3]

    update(a, b)
    with counting(xpu) as growth:
        update(x, y)
        assert_same_bits(x, a)
    assert growth["launches"] == 3


@pytest.mark.parametrize("size", [50, 50_001])
def test_a_stencil_onto_itself_is_one_launch(xpu, size):
    a, x = stored("float32", size)
    with counting(xpu) as growth:
        for u in (a, x):
            u[1:-1] = u[1:-1] + 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])
            u[1:-1] += 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])
    assert growth["launches"] == 2
    assert_same_bits(x, a)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(9, 8, 7), (40, 30, 50)])
def test_stencils_in_three_dimensions(xpu, shape, order):
    a = random_values(np.int32, shape).copy(order)
    x = xk.asarray(a)
    before = x * 2
    expected = a * 2
    for u in (a, x):
        u[1:-1, 1:, :-2] = u[2:, :-1, 2:] - u[:-2, 1:, 1:-1]
        u[:, :, 1:] = u[:, :, :-1]
        u[1:3, 1:3] = u[2:4, 2:4] + 1
    assert_equal(x, a)
    assert_equal(before, expected)


def test_an_assigned_expression_keeps_its_value(xpu):
    a, x = stored("int32", 8)
    expected = a[:4] * 2
    doubled = x[:4] * 2
    x[:4] = doubled
    x[:2] = 0
    assert_equal(doubled, expected)


def test_in_place_operators_fuse_and_reuse_the_buffer(xpu):
    a, x = stored("float32", 5000)
    xk.empty_cache()
    with counting(xpu) as growth:
        for u in (a, x):
            u += 1
            u *= u
        xk.synchronize(x)
    assert (growth["launches"], growth["memory_in_use"], growth["memory_cached"]) == (1, 0, 0)
    assert_same_bits(x, a)


def test_results_that_are_wanted_together_share_a_kernel(xpu):
    a, x = stored("float32", 100)
    shared = x * x + 1
    first, second = shared * 2, shared - x
    with counting(xpu) as growth:
        xk.synchronize(first, second)
    assert growth["launches"] == 1
    assert_same_bits(second, a * a + 1 - a)


def test_shared_work_is_stored_rather_than_repeated(xpu):
    _, x = stored("float32", 20)
    shared = x * x + 1
    with counting(xpu) as growth:
        for _ in range(10):
            shared.sum()
    assert growth["launches"] == 11
    with counting(xpu) as growth:
        xk.synchronize(shared)
    assert growth["launches"] == 0


def decay(x, v, dt):
    return x * (1 - dt) + dt, v


def oscillator(x, v, dt):
    v = v - x * dt
    return x + v * dt, v


def in_place(x, v, dt):
    v -= (x + v / 8) * dt
    x += v * dt
    return x, v


@pytest.mark.parametrize("step", [decay, oscillator, in_place])
def test_a_long_loop_compiles_few_kernels_and_holds_steady_memory(xpu, step):
    (a, x), (b, v) = stored("float32", 1000), stored("float32", 1000, 1)
    xk.empty_cache()
    with counting(xpu) as growth:
        for i in range(1000):
            x, v = step(x, v, 0.01 + i * 1e-6)
            a, b = step(a, b, 0.01 + i * 1e-6)
        xk.synchronize(x, v)
    assert growth["compiles"] <= 6
    assert growth["launches"] <= 150
    assert growth["memory_in_use"] + growth["memory_cached"] <= 6 * 4096
    assert_same_bits(x, a)


def test_scalars_sizes_and_strides_are_not_in_the_kernel(xpu):
    xk.synchronize(xk.asarray(np.ones(8, np.int32)) * 2)
    with counting(xpu) as growth:
        for n in range(2, 30):
            assert_equal(xk.asarray(np.ones(3 * n, np.int32))[::n] * n, np.full(3, n, np.int32))
    assert growth["compiles"] == 0


@pytest.mark.parametrize("nest", [lambda s, x: s + x, lambda s, x: x - s], ids=["left", "right"])
def test_expressions_with_many_inputs(xpu, nest):
    hosts = [random_values(np.int32, 5, seed) for seed in range(100)]
    expected, total = hosts[0], xk.asarray(hosts[0])
    for host in hosts[1:]:
        expected, total = nest(expected, host), nest(total, xk.asarray(host))
    assert_equal(total, expected)


def test_an_expression_whose_parts_were_computed_later(xpu):
    a, x = stored("int32", 5)
    parts = [x + i for i in range(40)]
    total = sum(parts[1:], parts[0])
    xk.synchronize(*parts)
    assert_equal(total, 40 * a + sum(range(40)))


def test_pending_arrays_keep_only_so_much_memory_alive(xpu):
    size = min(xpu.total_memory // 100, xpu.max_allocation)
    with counting(xpu) as growth:
        kept = [xk.empty(size, xk.uint8)[:1] * 0 for _ in range(30)]
    assert growth["memory_in_use"] <= xpu.total_memory / 16 + 2 * size
    assert [each.item() for each in kept] == [0] * 30
    xk.empty_cache()


def test_a_node_keeps_the_settings_of_its_call(xpu):
    x = xk.asarray([1.5, 2.5])
    with xk.config(fp64="emulated"):
        emulated = x * x
    with xk.config(fp64="auto"), counting(xpu) as growth:
        assert (emulated + x).tolist() == [3.75, 8.75]
    assert growth["launches"] == (2 if xpu.has_fp64 else 1)


def test_a_sliding_window_over_a_pending_value(xpu):
    a = np.arange(16, dtype=np.int32).reshape(4, 4)
    x = xk.zeros((4, 4), xk.int32)
    with xk.config(fallback="allow"):
        window = np.lib.stride_tricks.sliding_window_view(x.reshape(-1)[:7], 4)
    x[...] = xk.asarray(a) + 100
    assert_equal((window + 1)[::-1], np.int32(np.add.outer(range(4), range(4)) + 101)[::-1])
    assert_equal(x, a + 100)


def test_a_chain_fuses_however_large_its_dead_input(xpu):
    y = xk.empty(min(xpu.total_memory // 8, xpu.max_allocation), xk.uint8)
    with counting(xpu) as growth:
        for _ in range(5):
            y = y * 3
            y += 1
    assert growth["launches"] == 0
    del y
    xk.empty_cache()


def test_many_inputs_of_a_high_rank_share_a_kernel(xpu):
    hosts = [random_values(np.int32, (2, 3, 2, 3, 2), seed) for seed in range(12)]
    arrays = [xk.asarray(host) for host in hosts]
    with counting(xpu) as growth:
        assert_equal(sum(arrays), sum(hosts))
    assert growth["launches"] == 1


def test_a_widened_integer_keeps_its_sign_within_a_kernel(xpu):
    x = xk.asarray([-7, 3], xk.int32)
    assert abs(x.astype(xk.int64)).tolist() == [7, 3]
    assert x.astype(xk.int64).astype(xk.float64).tolist() == [-7, 3]
    assert xk.sign(xk.arange(-2, 2)).tolist() == [-1, -1, 0, 1]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_element_has_one_value_in_large_and_small_kernels(xpu, dtype):
    x = xk.asarray(np.random.default_rng(0).random(1 << 15).astype(dtype))
    assert_equal(xk.exp(x[:9000]), xk.exp(x).numpy()[:9000])
