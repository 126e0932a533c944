"""Calls of everything public in NumPy, as source text over the names that `arguments` gives."""

import numpy as np


def arguments():
    rng = np.random.default_rng(0)
    return {
        "v": np.array([0.5, -1.25, 3, 0, 3, 2.75]),
        "w": np.array([0.125, 0.25, 0.375, 0.5, 0.625, 0.75]),
        "gaps": np.array([1, np.nan, -2, 4, np.nan, 0.5]),
        "m": np.array([[4.0, 1, 0.5], [1, 3, -1], [0.5, -1, 2]]),
        "r": rng.integers(-9, 9, (2, 3)) / 4,
        "t": rng.integers(-9, 9, (2, 2, 4)) / 4,
        "z": np.array([1 + 2j, -1j, 3, 0.5 - 1j]),
        "i": np.array([2, 0, 1, 2, 5, 1]),
        "j": np.array([2, 0, 1]),
        "b": np.array([True, False, True, True, False, False]),
        "u": np.array([3, 200], np.uint8),
    }


_PLAIN_UFUNCS = {
    name: each
    for name, each in vars(np).items()
    if isinstance(each, np.ufunc) and not each.signature and each is not np.isnat
}


def _ufunc_call(name, ufunc):
    takes_floats = any(types.startswith("d" * ufunc.nin) for types in ufunc.types)
    operands = ("w", "v") if takes_floats else ("i", "i[::1]")
    return f"np.{name}({'w, i' if ufunc is np.ldexp else ', '.join(operands[: ufunc.nin])})"


# Each name goes into each of its patterns.
_PATTERNS = {
    "np.{}(v)": """
        all amax amin angle any argmax argmin argwhere around array2string array_repr
        array_str atleast_1d atleast_2d atleast_3d average common_type copy corrcoef
        count_nonzero cov cumprod cumsum cumulative_prod cumulative_sum diag diagflat diff
        ediff1d flatnonzero flip gradient histogram histogram_bin_edges i0 imag iscomplex
        iscomplexobj isneginf isposinf isreal isrealobj max mean median min min_scalar_type ndim
        nonzero ones_like poly polyder polyint prod ptp ravel real real_if_close result_type
        roots round shape sinc size sort sort_complex squeeze std sum trapezoid trim_zeros unique
        unique_all unique_counts unique_inverse unstack unwrap vander var where zeros_like
        fft.fft fft.fftshift fft.hfft fft.ifft fft.ifftshift fft.ihfft fft.irfft fft.rfft
        emath.arccos emath.arcsin emath.arctanh emath.log emath.log10 emath.log2 emath.sqrt
        linalg.norm linalg.vector_norm""",
    "np.{}(gaps)": """
        nan_to_num nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmedian nanmin
        nanprod nanstd nansum nanvar unique sort argmax median""",
    "np.{}(m)": """
        diag diag_indices_from diagonal fliplr flipud histogramdd matrix_transpose permute_dims
        rot90 trace transpose tril tril_indices_from triu triu_indices_from fft.fft2 fft.fftn
        fft.ifft2 fft.ifftn fft.irfft2 fft.irfftn fft.rfft2 fft.rfftn linalg.cholesky linalg.cond
        linalg.det linalg.diagonal linalg.eig linalg.eigh linalg.eigvals linalg.eigvalsh
        linalg.inv linalg.matrix_norm linalg.matrix_rank linalg.matrix_transpose linalg.pinv
        linalg.qr linalg.slogdet linalg.svd linalg.svdvals linalg.trace""",
    "np.{}(v, w)": """
        allclose append array_equal array_equiv convolve correlate digitize dot histogram2d inner
        intersect1d isclose isin kron may_share_memory meshgrid outer polyadd polydiv polymul
        polysub polyval setdiff1d setxor1d shares_memory union1d vdot vecdot broadcast_arrays
        emath.logn emath.power linalg.outer linalg.vecdot""",
    "np.{}(m, m[0])": """
        cross matmul matvec linalg.cross linalg.lstsq linalg.matmul linalg.solve
        linalg.tensorsolve""",
    "np.{}([v, w])": "block column_stack concat concatenate dstack hstack stack vstack",
    "np.{}(t, 2)": "array_split dsplit hsplit split vsplit expand_dims rollaxis",
    "np.{}(v, 2)": "delete full_like pad repeat resize roll take tile",
    "np.{}(v, [0.25, 1])": "nanpercentile nanquantile percentile quantile",
    "np.{}(w[0], w[1], 4)": "geomspace linspace logspace",
    "np.{}(a=r, axis=1, keepdims=True)": "all argmax average max mean median ptp std sum",
    "np.{}(r, 0, out=m[0])": "max mean median nanmax nanmean nansum prod ptp std sum",
    "np.add.{}": "at(v,[0,0],w[:2]) outer(v,w) reduce(r) accumulate(r,1) reduceat(v,j)",
    "np.maximum.{}": "at(v,i,2) reduce(v,initial=9,where=b) accumulate(gaps) reduce(r,None)",
    "np.subtract.{}": "reduce(r,1) accumulate(v,out=w) outer(j,j,out=m)",
    "v.{}()": """
        all any argmax argmin byteswap conj conjugate copy cumprod cumsum flatten max
        mean min nonzero prod ravel round sort squeeze std sum tobytes tolist transpose var view""",
    "r.T.{}": "T mT dtype imag itemsize nbytes ndim real shape size strides",
    "r.T.flags.{}": """
        aligned behaved c_contiguous carray contiguous f_contiguous fnc forc fortran owndata
        writeable writebackifcopy""",
    # NumPy does not dispatch these. It reads the array through `__array__`, and returns its own.
    "host(np.{}(v))": """
        array asanyarray asarray asarray_chkfinite ascontiguousarray asfortranarray iterable
        require polynomial.polynomial.polyfromroots random.default_rng(0).permutation
        vectorize(abs)""",
    "host(np.{}(i[0]))": """
        arange bartlett base_repr binary_repr blackman diag_indices eye hamming hanning identity
        ones tri tril_indices triu_indices zeros""",
    "host(np.{}(v[0]))": "format_float_positional format_float_scientific float32",
    "np.{}, like=v)": """
        arange(3 array([1,2] asanyarray(np.ones(2) asarray(np.ones(2)
        ascontiguousarray(np.ones(2) eye(2 frombuffer(b'12345678' fromfunction(np.add,(2,2)
        fromiter(range(3),int fromstring('1,2',sep=',' full(2,1.5 genfromtxt(['1','2'] identity(2
        loadtxt(['1','2'] ones(2 tri(2 zeros(2,int""",
    "np.testing.{}(v, v.copy())": """
        assert_allclose assert_array_almost_equal assert_array_almost_equal_nulp
        assert_array_equal""",
    "written(np.{}, v)": "save savetxt",
    "np.load(io.BytesIO(written(np.{}, v=v)))['v'].tolist()": "savez savez_compressed",
}

# In turn: other functions, functions that write, methods, and 0-d arrays in the place of scalars.
_OTHERS = """
    np.apply_along_axis(np.sort, 0, r); np.apply_over_axes(np.sum, t, [0, 2]); np.argpartition(v, 2)
    np.partition(v, 2); np.astype(v, int); np.bincount(i, w, 8); np.broadcast_to(v, (2, 6))
    np.can_cast(v, np.float32); np.choose(j, m); np.clip(v, 0, w); np.clip(b, ~b, None)
    np.clip(v, min=0); np.clip(a=v, a_min=None, a_max=1, out=v); np.compress(b, v)
    np.lexsort((v, b)); np.einsum('i,i', i, i, dtype=float); np.extract(b, v)
    np.einsum('ij,kj', r, m); np.einsum('ii->i', m); np.einsum(m, [0, 1], [1])
    np.einsum_path('ij,jk', r, m); np.empty_like(r, shape=4).shape; np.empty(2, like=v).shape
    np.fix(v); np.insert(v, j, 9); np.interp(v, w, v); np.ix_(j, j); np.moveaxis(t, 0, -1)
    np.swapaxes(t, 0, 2); np.packbits(b); np.unpackbits(u); np.piecewise(v, [b], [np.negative, 7])
    np.polyfit(w, v, 2, full=True); np.ravel_multi_index((j, j), (3, 3)); np.reshape(t, (4, 4))
    np.unravel_index(i, (2, 3)); np.searchsorted(w, v); np.select([b, ~b], [v, w])
    np.take_along_axis(v, i, 0); np.tensordot(r, m, 1); np.vecmat(m[0], m); np.where(b, v, 0)
    np.sort(np.unique_values(i)); np.unique(i, True, True, True); np.unique(r, axis=1)
    np.linalg.matrix_power(m, 2); np.linalg.multi_dot([r, m, m]); np.linalg.tensordot(m, m)
    np.linalg.tensorinv(m, 1); np.lib.stride_tricks.sliding_window_view(v[::-1], 2)
    np.isfortran(r.T); np.isfortran(v); host(np.from_dlpack(v, device='cpu'))
    host(np.indices(j + 1)); host(np.full(2, v[0])); host(np.kaiser(i[4], v[0]))
    host(np.mask_indices(i[0], np.triu)); host(np.frompyfunc(abs, 1, 1)(v).tolist())
    np.broadcast_shapes(j, 1); host(np.r_[v, 1]); np.testing.assert_array_less(w, w + 1)
    np.testing.assert_approx_equal(v[0], 0.5); host(np.testing.assert_array_max_ulp(v, v))
    np.testing.assert_almost_equal(v, v.tolist()); np.testing.assert_equal(v, np.asarray(v))
    np.lib.array_utils.normalize_axis_tuple(j, 3); np.lib.array_utils.normalize_axis_index(i[0], 3)
    host(np.ma.masked_less(v, 1).sum()); np.lib.recfunctions.unstructured_to_structured(r)
    np.rec.fromarrays([v, i]); np.poly1d(w)(2); host(np.polynomial.Polynomial.fit(w, v, 2).coef)
    host(list(np.ndenumerate(r)))
    np.where(b, 'yes', 'no'); np.where(b, v, None); np.argsort(v, stable=True); v[:4].argsort()

    np.copyto(v, w[None], where=b); np.copyto(v, 2); np.fill_diagonal(m[:, ::-1], j)
    np.nan_to_num(gaps, copy=False); np.place(v, b, [7, 8]); np.put(m.T, j, [7, 8])
    np.putmask(v, b, w); np.put_along_axis(m, j[:, None], 7, 1); np.fft.fft(z, out=z)
    np.modf(v, v, w); np.divmod(v, 2, out=(None, w)); np.add(v, w, out=v, where=b)
    np.add(v, 1, out=i, casting='unsafe'); np.choose(j, m, out=r[0]); np.dot(r, m, out=r)
    np.take(v, j, out=r[1]); np.concatenate([r[0], r[1]], out=v); np.round(v, 1, v)
    np.negative.at(v, j); np.cumsum(v, out=v); np.add(v[0], 1, out=...)

    v.argpartition(2); v.partition(2); v.astype(int); j.choose(m); v.clip(max=1); v.compress(b)
    m.diagonal(1); r.dot(m); v.fill(w[0]); r.item(4); r.item(1, 2); v.put(j, 7); v.repeat(i)
    t.reshape(4, -1); w.searchsorted(v); t.swapaxes(0, 1); v.take(j); m.trace(); v.view(np.uint8)
    r.T.byteswap(True); z.byteswap(); z.getfield(float, 8); z.setfield(7, float, 8)
    v[1:].base is None; v.to_device(v.device); pickle.loads(v.dumps())
    pickle.loads(written(v.dump)); written(r.T.tofile); written(v.tofile, sep=','); r.T.tobytes('A')
    v.setflags(write=False); setattr(v.flags, 'writeable', False); r.flags['C_CONTIGUOUS']
    r.T.flat[1:4]; r.T.flat.copy(); list(r.T.flat); next(r.flat); r.T.flat[i[0]]; r.flat[j]
    r.T.flat.__setitem__(j, [7, 8]); setattr(r.T, 'flat', [7, 8]); sum(r.flat); r.flat[b]
    [(flat.index, flat.coords) for flat in [r.flat] for _ in flat]; copy.copy(r.T)
    copy.deepcopy([v])

    m[i[0]]; m[:, i[0]]; m[np.argmax(j), 1:]; m[[i[0], i[1]]]; v[i[2] : i[4]]; [7, 8, 9][i[0]]
    list(range(i[0])); v[0] in v; r == None; v != 'a'; max(v); sorted(v)
    f'{v[0]:.2f} {i[0]:3d} {v[1]}'; '%d' % i[0]; round(v[5]); float(round(v[0] * 5.35, 2))
    math.floor(v[1]); math.ceil(v[1]); math.trunc(v[1]); v[2].is_integer(); v[0].as_integer_ratio()
    complex(z[0]); host(np.array([v[0], i[0], z[0]])); np.roll(v, i[0]); np.round(v, i[2])
    np.sum(r, i[2]); np.repeat(v, i[0]); np.diag(m, i[2]); np.reshape(v, (i[0], -1))
    np.split(v, i[0]); np.take(m, i[0], i[2]); np.histogram(v, i[0]); np.quantile(v, w[0])
    np.pad(v, i[0], constant_values=w[0]); np.std(v, ddof=i[2]); np.argmax(r, i[2])
    np.sort(r, i[1]); np.cumsum(r, i[2]); np.flip(r, i[2]); np.std(r, i[2]); np.expand_dims(v, i[2])
    np.median(r, i[2]); np.stack([v, w], i[2]); np.tile(v, (i[0], 1))
"""

CALLS = [
    *(_ufunc_call(name, ufunc) for name, ufunc in sorted(_PLAIN_UFUNCS.items())),
    *(pattern.format(name) for pattern, names in _PATTERNS.items() for name in names.split()),
    *(call.strip() for line in _OTHERS.splitlines() for call in line.split(";") if call.strip()),
]

# Each of these raises a TypeError on an xpu.
REFUSED = [
    "np.lib.stride_tricks.as_strided(v[::2], (2,), (16,))",
    "np.isnat(v)",
    "v.resize(3)",
    "v.astype(str)",
    "v.view(np.ndarray)",
    "v.ctypes",
    "v.data",
    "setattr(v, 'shape', (2, 3))",
    "{v[0]}",
    "[0] * i[0]",
]

LEFT_OUT = {
    "takes dates, which no array holds": """
        busday_count busday_offset datetime_as_string datetime_data is_busday""",
    "takes no array": """
        fromfile fromregex get_include get_printoptions getbufsize geterr geterrcall info isdtype
        issubdtype mintypecode printoptions promote_types set_printoptions setbufsize seterr
        seterrcall show_config show_runtime test typename""",
    "asks whether it was given a scalar, which a 0-d array is not": """
        isscalar fft.fftfreq fft.rfftfreq""",
    "asks for a host address": "lib.array_utils.byte_bounds",
    "is `nditer` several times over": "nested_iters",
    "is deprecated, or makes the deprecated `np.matrix`": "asmatrix bmat row_stack",
}
