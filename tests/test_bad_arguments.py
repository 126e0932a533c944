"""Wrong types, shapes, axes and indices, thrown at every public function that the namespace has.

A call may succeed or raise one of the usual exceptions, and then changes no array. What an xpu
accepts must give cpu's result, unless NumPy is stricter there about a type. No call keeps a
reference or a buffer.
"""

import gc
import inspect
import math
import os
import random
import sys
import traceback

import numpy as np
import pytest

import xpukern as xk

CALLS_PER_FUNCTION = int(os.environ.get("XPUKERN_TEST_CALLS", 25))
USUAL_ERRORS = (TypeError, ValueError, IndexError, ArithmeticError, MemoryError, BufferError)
USUAL_ERRORS += (xk.DeviceMismatchError,)

# Values are given as source, so that a failure can be read and each device gets its own.
MATRIX = "xk.asarray([[1, 2, 0], [4, 3, 6], [2, 9, 7]], 'float32')"
VECTOR = "xk.asarray([0, 2, 3], 'float32')"
INDICES = "xk.asarray([2, 0, 1])"
MASK = "xk.asarray([True, False, True])"
ODD_ARRAYS = [
    *(MATRIX, VECTOR, INDICES, MASK, "xk.asarray([7, -9])", "xk.asarray([-(2**63), 2**62])"),
    *(f"xk.asarray(np.ones({shape}, 'float32'))" for shape in [(), 2, 0, (3, 0), (1,) * 32]),
    f"xk.broadcast_to({VECTOR}, (3, 3))",
]
ODD_NUMBERS = [
    *"True 0 -1 2 5 -7 40 2**62 -2**63 2**64 1.5 np.nan 1j".split(),  # noqa: SIM905
    *"() (0,0) (-1,-1) (0,9) (1.5,) (2**62,2**62) (1,)*33 [] [[1],[]] [5,-9]".split(),  # noqa: SIM905
]
# On cpu, NumPy makes arrays of objects from some of these, so only their errors are checked.
NON_NUMBERS = [
    *"None ... 'text' b'' {} object() [None] slice(0,9,0) slice(1.5,2)".split(),  # noqa: SIM905
    *"(...,...) (None,)*40 'U3' object np.array(['a'])".split(),  # noqa: SIM905
]
PLAUSIBLE = {
    "axis axis1 source start k offset kth decimals min low loc ddof correction": "0",
    "axis2 destination n shift reps repeats pad_width max high scale stop step": "1",
    "q p": "0.5",
    "shape size": "(3, 3)",
    "axes": "(1, 0)",
    "num n_rows N bins indices_or_sections": "3",
    "dtype type to kind": "'float32'",
    "device": "xk.Device()",
    "indices key index ind": INDICES,
    "condition mask where": MASK,
    "arrays tup": f"[{MATRIX}, {MATRIX}]",
    "subscripts": "'ij,jk'",
    "v": VECTOR,
    "blocksize": "(1, 1)",
}
PLAUSIBLE = {name: value for names, value in PLAUSIBLE.items() for name in names.split()}
# Their results are arbitrary, or depend on the device.
NOT_COMPARED = {"empty", "empty_like", "stats", "get_config"}
NOT_COMPARED |= {"__array__", "__dlpack__", "__dlpack_device__", "__repr__", "argpartition"}
INHERITED = {*dir(object)} - {"__eq__", "__lt__", "__repr__", "__format__"}


def is_function(member):
    """Constructors count, if they are written in Python."""
    return inspect.isroutine(member) or (
        inspect.isclass(member) and inspect.isfunction(member.__init__)
    )


def routines(owner):
    names = getattr(owner, "__all__", None) or dir(owner)
    is_public = {name: name.endswith("__") or not name.startswith("_") for name in names}
    return {
        name: getattr(owner, name)
        for name in names
        if is_public[name] and name not in INHERITED and is_function(getattr(owner, name))
    }


# `testing` raises AssertionError by design, and `distributed` starts processes.
OWNERS = {
    "xk": (xk, None),
    "xk.linalg": (xk.linalg, None),
    "xk.fft": (xk.fft, None),
    "xk.random": (xk.random, None),
    "xk.sparse": (xk.sparse, None),
    "xk.sparse.csr_array": (xk.sparse.csr_array, f"xk.sparse.csr_array({MATRIX})"),
    "xk.Array": (xk.Array, MATRIX),
    "xk.random.Generator": (xk.random.Generator, "xk.random.default_rng(0)"),
}


def choose_arguments(function, receiver, rng):
    """Plausible values for what is required, and odd ones in one or two places."""
    parameters = list(inspect.signature(function).parameters.values())[bool(receiver) :]
    odd = rng.sample(parameters, min(len(parameters), rng.choice([1, 1, 2])))
    positional, named = [receiver] if receiver else [], {}
    for each in parameters:
        value = PLAUSIBLE.get(each.name, MATRIX)
        if each in odd:
            value = rng.choice(rng.choice([ODD_ARRAYS, ODD_NUMBERS, NON_NUMBERS]))
        is_required = each.default is each.empty
        if each.kind is each.VAR_KEYWORD:
            named |= (
                {rng.choice(["out", "axis", "dtype", "nonsense"]): value} if each in odd else {}
            )
        elif each.kind is not each.KEYWORD_ONLY and is_required:
            positional.append(value)
        elif each.kind is each.POSITIONAL_ONLY:
            positional += [value] if each in odd else []
        elif is_required or each in odd:
            named[each.name] = value
    return positional, named


def observe(result, with_values):
    """What two devices must agree on, as a flat list."""
    if isinstance(result, tuple | list):
        return [part for each in result[:9] for part in observe(each, with_values)]
    if not isinstance(result, xk.Array):
        return [type(result)]
    is_read = with_values and math.prod(max(length, 1) for length in result.shape) < 999
    return [result.shape, result.dtype, *([result.numpy()] if is_read else [])]


def is_usual(error, function):
    """What NumPy itself raises is passed on; the standard asks `from_dlpack` for AttributeError."""
    source = traceback.extract_tb(error.__traceback__)[-1].filename
    is_numpys = source.startswith(os.path.dirname(np.__file__))
    is_numpys |= type(error) is RuntimeError  # As NumPy's `cov` raises.
    is_expected = function is xk.from_dlpack and isinstance(error, AttributeError)
    return (isinstance(error, USUAL_ERRORS) or is_numpys or is_expected) and str(error)


def attempt(function, positional, named, with_values):
    args, kwargs = [eval(each) for each in positional], {k: eval(v) for k, v in named.items()}
    arrays = [each for each in (*args, *kwargs.values()) if isinstance(each, xk.Array)]
    before = [each.tobytes() for each in arrays]
    try:
        result = function(*args, **kwargs)
    except Exception as error:
        assert is_usual(error, function), repr(error)
        assert [each.tobytes() for each in arrays] == before, "it raised, but changed an array"
        return error.with_traceback(None)
    return observe((result, *arrays), with_values)


def check_call(name, function, positional, named):
    given = {*positional, *named.values()}
    is_compared = not (given & {*NON_NUMBERS} or name in NOT_COMPARED)
    # NumPy reads the dtype of some objects that are given as one, but not of its own arrays.
    is_compared &= named.get("dtype") not in ODD_ARRAYS
    # An elementwise function's values would cost a kernel for each call, and have their own tests.
    is_operator = name.endswith("__") and "item" not in name
    with_values = (
        is_compared and not is_operator and "where" not in inspect.signature(function).parameters
    )
    actual = attempt(function, positional, named, with_values)
    if not is_compared or isinstance(actual, Exception):
        return
    with xk.config(device="cpu"):
        expected = attempt(function, positional, named, with_values)
    if isinstance(expected, Exception):
        assert isinstance(expected, TypeError | OverflowError), f"only cpu raised {expected!r}"
        return
    assert len(actual) == len(expected)
    for got, wanted in zip(actual, expected, strict=True):
        if isinstance(wanted, np.ndarray):
            xk.testing.assert_close(got, wanted, rtol=1e-3, atol=1e-4)
        else:
            assert got == wanted


def live_objects():
    gc.collect()
    return xk.stats()["memory_in_use"], sys.getrefcount(xk.Array)


def find_faults(name, function, receiver):
    rng = random.Random(name)
    for _ in range(CALLS_PER_FUNCTION):
        positional, named = choose_arguments(function, receiver, rng)
        try:
            check_call(name, function, positional, named)
        except AssertionError as error:
            listed = ", ".join([*positional, *map("=".join, named.items())])
            yield f"{name}({listed})  # {str(error).splitlines()[0]}"


def leaks(action):
    """A first run may fill a cache."""
    for _ in range(2):
        before = live_objects()
        action()
        if live_objects() == before:
            return False
    return True


@pytest.fixture
def quick_collections():
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.parametrize("owner", OWNERS)
@pytest.mark.filterwarnings("ignore")
def test_every_function_refuses_or_agrees_with_cpu(owner, allow_fallback, quick_collections):
    namespace, receiver = OWNERS[owner]
    functions, faults = routines(namespace), []
    # What `set_config` accepts would stay in force for other tests. Users call no hook.
    # The last two would write files with random names.
    for name in (
        "set_config",
        "__getattr__",
        "__array_ufunc__",
        "__dask_tokenize__",
        "dump",
        "tofile",
    ):
        functions.pop(name, None)
    assert functions
    for name, function in functions.items():
        if leaks(lambda n=name, f=function: faults.extend(find_faults(n, f, receiver))):
            faults.append(f"{name} keeps arrays or device memory")
    assert not faults, "\n".join(faults)
