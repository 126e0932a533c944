"""Arrays and devices as text and as HTML."""

import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from support import DTYPES, counting, random_values, run_python

import xpukern as xk

SHAPES = [(), (0,), (0, 2), (5,), (1001,), (7, 200), (8, 200), (9, 200), (200, 1, 6), (12, 12, 12)]
OPTIONS = [
    {},
    {"precision": 2, "suppress": True, "linewidth": 40},
    {"threshold": 0, "edgeitems": 1, "sign": "+"},
    {"threshold": 3, "edgeitems": 4, "floatmode": "fixed"},
    {"threshold": 10_000},
    {"formatter": {"float": lambda value: f"<{value:.1f}>"}},
    {"legacy": "1.13"},
]


def table_of(html):
    return [[cell.text or "" for cell in row] for row in ElementTree.fromstring(html).iter("tr")]


def assert_printed_like(x, host):
    assert str(x) == f"{x}" == str(host)
    elements = np.array2string(host, separator=", ", prefix="array(", suffix=")")
    assert repr(x).startswith(f"Array({elements},")
    assert repr(x).endswith(f"dtype={host.dtype}, device='{x.device}')")


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(options))
@pytest.mark.parametrize("device", ["xpu:0", "cpu"])
def test_text_is_numpys(device, options):
    for shape in SHAPES:
        host = random_values(np.float64, shape)
        if host.size > 1000:
            # Where it is hidden, it must not switch the rest to exponents.
            host[tuple(length // 2 for length in shape)] = 1e30
        x = xk.asarray(host, device=device)
        with np.printoptions(**options):
            assert_printed_like(x, host)
            if host.ndim:
                assert_printed_like(x[::-1].T, host[::-1].T)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype(dtype):
    host = random_values(dtype, (40, 40))
    x = xk.asarray(host, device="cpu")
    assert_printed_like(x, host)
    assert len(table_of(x._repr_html_())) == 8


def test_a_huge_array_gives_up_only_its_edges(xpu):
    host = np.arange(2.0**20).reshape(1024, 1024)
    x = xk.asarray(host)
    vast = xk.broadcast_to(x[0], (10**12, 1024))
    for show in (repr, str, format, xk.Array._repr_html_):
        with counting() as counts:
            show(x), show(vast)
        assert 0 < counts["bytes_to_host"] <= 2 * 8 * 8 * x.itemsize
    assert str(vast) == str(np.broadcast_to(host[0], vast.shape))


def test_the_most_axes():
    host = np.arange(2000.0).reshape(40, *[1] * 30, 50)
    assert_printed_like(xk.asarray(host), host)


def test_repr_wraps_and_can_be_overridden():
    x = xk.arange(2000, device="cpu")
    assert repr(x) == (
        "Array([   0,    1,    2, ..., 1997, 1998, 1999],\n"
        "      shape=(2000,), dtype=int64, device='cpu')"
    )
    if "override_repr" in np.get_printoptions():
        with np.printoptions(override_repr=lambda array: f"{array.size} numbers"):
            assert repr(x) == "2000 numbers"


def test_a_format_needs_a_scalar():
    assert f"{xk.asarray(2.5):6.2f}" == "  2.50"
    with counting() as counts, pytest.raises(TypeError, match="0-d"):
        format(xk.ones(5), ".2f")
    assert counts["bytes_to_host"] == 0


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(options))
def test_a_matrix_is_a_table_of_what_str_shows(options):
    for shape in (2, 3), (7, 200), (200, 2):
        host = random_values(np.float64, shape)
        with np.printoptions(**options):
            header, *rows = table_of(xk.asarray(host)._repr_html_())
            printed = re.findall(r"[^][,\s]+", str(host))
        assert [cell for row in rows for cell in row[1:] if cell != "..."] == [
            word for word in printed if word != "..."
        ]
        assert (int(rows[-1][0]) + 1, int(header[-1]) + 1) == shape
        assert {len(row) for row in rows} == {len(header)}


def test_other_ranks_are_text():
    for shape in (), (3,), (0, 2), (2, 2, 2):
        x = xk.ones(shape, xk.float32, device="cpu")
        with np.printoptions(formatter={"all": lambda value: "<&>"}):
            view = ElementTree.fromstring(x._repr_html_())
            assert view.find("pre").text == str(x)
        assert f"{shape} float32, {x.nbytes} bytes on cpu" in "".join(view.itertext())


def test_devices_are_a_tuple_with_a_table():
    devices = xk.devices()
    assert isinstance(devices, tuple)
    assert repr(devices) == repr(tuple(devices))
    assert type(pickle.loads(pickle.dumps(devices))) is tuple
    header, *rows = table_of(devices._repr_html_())
    assert [row[:2] for row in rows] == [[str(each), each.name] for each in devices]
    emulated = [row[header.index("float64")] == "emulated" for row in rows]
    assert emulated == [not each.has_fp64 for each in devices]


@pytest.mark.reference_drivers
def test_device_names_are_escaped(layer):
    name = "<b>R&D</b>"
    code = f"""
        device = next(each for each in xk.devices() if each.name == {name!r})
        print(xk.devices()._repr_html_())
        print(xk.asarray([1], device=device)._repr_html_())
    """
    views = run_python(code, LAYER_NAME=name, **layer).stdout.splitlines()
    assert [name in "".join(ElementTree.fromstring(view).itertext()) for view in views] == [
        True
    ] * 2
