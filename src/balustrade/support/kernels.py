"""What the numba kernels share: a cache of their machine code, and a SIMD vector type.

numba vectorises only long, plain loops, and keeps no vector in a register from one pass of a loop
to the next. Charts and small attention heads need just that, so the kernels use explicit vectors,
which LLVM maps to whatever instructions the processor has.

A vector takes its type from the flat array that it is loaded from. `uint16` stands for bfloat16,
which numpy lacks; it is widened on loading and rounded on storing. Nothing checks bounds. Vectors
have `+ - * /`, with a vector or a number on the right.
"""

import atexit
import hashlib
import inspect
import operator
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from balustrade.support.files import file_lock

FLOAT32_LANES = 8
FLOAT64_LANES = 16
# exp() is cut off here, since smaller values lead to subnormal numbers, which are slow.
_LEAST_EXPONENT = -40.0
_I32 = ir.IntType(32)
Function = TypeVar("Function", bound=Callable[..., Any])
# An intrinsic is called without its first parameter, which numba's annotations do not know.
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic

_compiling = threading.RLock()
_locked_folders: set[Path] = set()


def kernel(function: Function) -> Function:
    """Compile on first use, to run without the GIL.

    A kernel may use what is defined here, and in the `*kernels.py` files beside it. numba's cache
    notices changes only in a kernel's own file, so here it is keyed on all of those files.
    """
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    config: Any = numba.config
    before, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher: Any = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        config.CACHE_DIR = before
    compile_ = dispatcher.compile

    def compile_alone(signature: Any) -> Any:
        """Jobs that start together wait for the first one, and then find its code in the cache."""
        with _compiling, _locked(folder):
            return compile_(signature)

    # Should numba ever compile without calling this method, each job would just compile for itself.
    dispatcher.compile = compile_alone
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a helper into each kernel that calls it."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold the folder against other processes."""
    with ExitStack() as stack:
        if folder not in _locked_folders:  # compiling a kernel compiles those that it calls
            _locked_folders.add(folder)
            stack.callback(_locked_folders.remove, folder)
            with suppress(OSError):  # another user's lock
                stack.enter_context(file_lock(folder / "lock"))
        yield


@cache
def _cache_folder(sources: Path) -> Path:
    """Return the first that can be written: NUMBA_CACHE_DIR, the package, or the user's cache."""
    files = [*sorted(sources.glob("*kernels.py")), Path(__file__)]
    name = f"kernels-{hashlib.sha256(b''.join(map(Path.read_bytes, files))).hexdigest()[:16]}"
    places: tuple[str | Path | None, ...] = (
        os.environ.get("NUMBA_CACHE_DIR"),
        sources / "__pycache__",
        platformdirs.user_cache_path("balustrade"),
    )
    for place in filter(None, places):
        with suppress(OSError):
            Path(place, name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=Path(place, name)).close()
            return Path(place, name)
    private = tempfile.mkdtemp(prefix="balustrade-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    return Path(private)


class _Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        double = dtype == types.float64
        self.scalar = types.float64 if double else types.float32
        self.count = FLOAT64_LANES if double else FLOAT32_LANES
        self.llvm = ir.VectorType(ir.DoubleType() if double else ir.FloatType(), self.count)
        self.suffix = f"v{self.count}f{self.scalar.bitwidth}"
        super().__init__(f"Vector({self.suffix})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _repeat(builder: Any, value: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), None)
    first = builder.insert_element(empty, value, _I32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_I32, count), None))


def _operation(result: Any, arguments: tuple[Any, ...], build: Callable[..., Any]) -> Any:
    """Define an operation on a vector and on more vectors, for which numbers may stand."""
    vector = arguments[0]

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if isinstance(kind, _Vector)
            else _repeat(builder, context.cast(builder, value, kind, vector.scalar), vector.count)
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return build(builder, *vectors)

    return result(*arguments), lower


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, array: Any, values: Any) -> Any:
    """Return the address of the vector at `values[1]` in the array `values[0]`."""
    data = context.make_array(array)(context, builder, values[0]).data
    stored = ir.VectorType(context.get_data_type(array.dtype), _Vector(array.dtype).count)
    return builder.bitcast(builder.gep(data, [values[1]]), stored.as_pointer()), stored


def _integers(value: int) -> Any:
    return ir.Constant(ir.VectorType(_I32, FLOAT32_LANES), [value] * FLOAT32_LANES)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _fold(builder: Any, value: Any, combine: Callable[..., Any]) -> Any:
    while (half := value.type.count // 2) > 0:
        halves = (ir.Constant(ir.VectorType(_I32, half), [*range(s, s + half)]) for s in (0, half))
        value = combine(builder, *(builder.shuffle_vector(value, value, each) for each in halves))
    return builder.extract_element(value, _I32(0))


@intrinsic
def lanes(_: Any, array: Any) -> Any:
    """Return how many of the array's elements one vector holds."""
    count = _Vector(array.dtype).count
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def splat(_: Any, array: Any, value: Any) -> Any:
    """Return a vector of the array's type, with `value` in every lane."""
    vector = _Vector(array.dtype)
    return vector(array, vector.scalar), lambda _, b, __, v: _repeat(b, v[1], vector.count)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    vector = _Vector(array.dtype)

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address, stored = _address(context, builder, array, values)
        value = builder.load(address, align=1, typ=stored)
        if array.dtype == types.uint16:
            value = builder.shl(builder.zext(value, _integers(0).type), _integers(16))
        return builder.bitcast(value, vector.llvm)

    return vector(array, types.intp), lower


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address, stored = _address(context, builder, array, values)
        value = values[2]
        if array.dtype == types.uint16:
            rounded = builder.add(builder.bitcast(value, _integers(0).type), _integers(0x8000))
            value = builder.trunc(builder.lshr(rounded, _integers(16)), stored)
        builder.store(value, address, align=1)
        return context.get_dummy_value()

    return types.void(array, types.intp, _Vector(array.dtype)), lower


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _operation(a, (a, b), _larger)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c."""
    name = f"llvm.fmuladd.{a.suffix}"
    return _operation(a, (a, b, c), lambda builder, *v: _call(builder, name, a.llvm, *v))


@intrinsic
def above(_: Any, a: Any, b: Any) -> Any:
    """Return 1 in the lanes where a > b, and 0 in the others."""

    def build(builder: Any, x: Any, y: Any) -> Any:
        ones, zeros = (ir.Constant(a.llvm, [value] * a.count) for value in (1.0, 0.0))
        return builder.select(builder.fcmp_ordered(">", x, y), ones, zeros)

    return _operation(a, (a, b), build)


@intrinsic
def at_least(_: Any, a: Any, b: Any) -> Any:
    """Return an integer with a bit for each lane where a >= b."""

    def build(builder: Any, x: Any, y: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", x, y), ir.IntType(a.count))
        return builder.zext(bits, ir.IntType(64))

    return _operation(types.int64, (a, b), build)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the place of an integer's lowest set bit."""
    return types.int64(types.int64), lambda _, b, __, v: b.cttz(v[0], ir.IntType(1)(0))


@intrinsic
def total(_: Any, a: Any) -> Any:
    """Return the sum of a vector's lanes."""
    return _operation(a.scalar, (a,), lambda b, x: _fold(b, x, ir.IRBuilder.fadd))


@intrinsic
def largest(_: Any, a: Any) -> Any:
    """Return the maximum of a vector's lanes."""
    return _operation(a.scalar, (a,), lambda b, x: _fold(b, x, _larger))


@intrinsic
def exp(_: Any, a: Any) -> Any:
    """Return e^x for float32 of at most 0, to a relative 4e-6, as 2^n times a short series."""

    def build(builder: Any, x: Any) -> Any:
        def constant(value: float) -> Any:
            return ir.Constant(a.llvm, [value] * a.count)

        # This order of the operands lets a NaN through, so that a diverged run is noticed.
        x = builder.fmul(_larger(builder, constant(_LEAST_EXPONENT), x), constant(1.4426950409))
        # Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the lowest bits.
        shifted = builder.fadd(x, constant(12582912.0))
        rest = builder.fsub(x, builder.fsub(shifted, constant(12582912.0)))
        series = constant(1.540353e-4)
        for term in (1.333356e-3, 9.618129e-3, 5.550411e-2, 0.2402265, 0.6931472, 1.0):
            series = _call(
                builder, f"llvm.fmuladd.{a.suffix}", a.llvm, series, rest, constant(term)
            )
        exponent = builder.add(builder.bitcast(shifted, _integers(0).type), _integers(127))
        return builder.fmul(series, builder.bitcast(builder.shl(exponent, _integers(23)), a.llvm))

    return _operation(a, (a,), build)


def _define(symbol: Callable[..., Any], build: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda a, b: a if isinstance(a, _Vector) else None)

    @lower_builtin(symbol, _Vector, types.Any)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _, generate = _operation(signature.return_type, signature.args, build)
        return generate(context, builder, signature, values)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
