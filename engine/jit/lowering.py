"""Teaches Numba our array views and primitives.

Numba's own arrays carry reference counts, strides, a test for negative indexes and a read-only
flag that forces a second compilation. A view is a pointer and a size, and has none of these.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing import signature
from numba.extending import NativeValue, lower_builtin, models, register_model, type_callable, unbox

from . import primitives

I8, I16, I32, I64 = map(ir.IntType, (8, 16, 32, 64))
BYTES = I8.as_pointer()
_WITH_FORMAT = 0xC  # PyBUF_FORMAT | PyBUF_ND: contiguous, and with its element type


class View(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, is_checked: bool) -> None:
        self.element = element
        self.is_checked = is_checked
        self.read_as = types.int64 if isinstance(element, types.Integer) else element
        super().__init__(f"{'Checked' * is_checked}View({element})")


class _ViewModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, view: View) -> None:
        super().__init__(manager, view, [("data", types.CPointer(view.element)), ("size", types.int64)])


def _lacks(builder: Any, format: Any, codes: bytes) -> Any:
    """Whether a buffer's format is none of these `struct` codes in little-endian order."""

    def is_among(character: Any, choices: bytes) -> Any:
        return reduce(builder.or_, (builder.icmp_unsigned("==", character, I8(choice)) for choice in choices))

    skipped = builder.zext(is_among(builder.load(format), b"@=<"), I64)
    return builder.not_(is_among(builder.load(builder.gep(format, [skipped])), codes))


def _unbox_view(view: View, value: Any, c: Any) -> Any:
    """Borrow a contiguous buffer. The caller's reference keeps it alive during the call."""
    builder = c.builder
    buffer = c.pyapi.alloca_buffer()
    call_type = ir.FunctionType(I32, [value.type, buffer.type, I32])
    get_buffer = cgutils.get_or_insert_function(builder.module, call_type, "PyObject_GetBuffer")
    refused = cgutils.is_not_null(builder, builder.call(get_buffer, [value, buffer, I32(_WITH_FORMAT)]))
    layout = ir.LiteralStructType([BYTES, BYTES, I64, I64, I32, I32, BYTES])  # Py_buffer, up to its format
    head = builder.load(builder.bitcast(buffer, layout.as_pointer()))
    data, size, width, format = (builder.extract_value(head, field) for field in (0, 2, 3, 6))
    element = c.context.get_data_type(view.element)
    element_width = c.context.get_abi_sizeof(element)
    expected = 1 if isinstance(view.element, types.BaseTuple) else element_width  # a Table is bytes
    failed = cgutils.alloca_once_value(builder, refused)
    with builder.if_then(builder.not_(refused)):
        codes = b"fd" if isinstance(view.element, types.Float) else b"?bBhHiIlLqQ"
        wrong = builder.or_(builder.icmp_signed("!=", width, I64(expected)), _lacks(builder, format, codes))
        builder.store(wrong, failed)
        c.pyapi.release_buffer(buffer)
        with builder.if_then(wrong):
            c.pyapi.err_set_string("PyExc_TypeError", f"a kernel expected an array of {view.element}")
    fields = [builder.bitcast(data, element.as_pointer()), builder.udiv(size, I64(element_width))]
    return NativeValue(cgutils.make_anonymous_struct(builder, fields), is_error=builder.load(failed))


register_model(View)(_ViewModel)
unbox(View)(_unbox_view)

Lowering = Callable[[Any, Any, Any, Any], Any]


def _lowers(function: Any, typer: Callable[..., Any], *kinds: Any) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, *kinds)(lowering)
        return lowering

    return register


def _address(context: Any, builder: Any, kind: View, view: Any, index: Any, count: Any = 1) -> Any:
    """Of `count` elements from `index` on."""
    if kind.is_checked:
        size = builder.extract_value(view, 1)
        count = I64(count) if isinstance(count, int) else count
        left = builder.sub(size, index)
        is_outside = builder.or_(
            builder.icmp_unsigned(">", index, size), builder.icmp_unsigned(">", count, left)
        )
        with builder.if_then(is_outside, likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("a kernel went outside an array",))
    return builder.gep(builder.extract_value(view, 0), [index], inbounds=True)


def _splat(builder: Any, vector: Any, value: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), value, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, vector.count)([0] * vector.count))


def _type_item(view: Any, index: Any) -> Any:
    if isinstance(view, View) and isinstance(index, types.Integer):
        return signature(view.read_as, view, types.int64)
    return None


@_lowers(operator.getitem, _type_item, View, types.Integer)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    view = sig.args[0]
    value = context.unpack_value(builder, view.element, _address(context, builder, view, *args))
    return context.cast(builder, value, view.element, view.read_as)


def _type_slice(view: Any, index: Any) -> Any:
    return view if isinstance(view, View) and index == types.slice2_type else None


@_lowers(operator.getitem, _type_slice, View, types.SliceType)
def _get_slice(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    bounds = context.make_helper(builder, sig.args[1], args[1])
    size = builder.extract_value(args[0], 1)
    stop = builder.select(builder.icmp_signed("<", bounds.stop, size), bounds.stop, size)
    count = builder.sub(stop, bounds.start)
    fields = [_address(context, builder, sig.args[0], args[0], bounds.start, count), count]
    return cgutils.make_anonymous_struct(builder, fields)


def _type_store(view: Any, index: Any, value: Any) -> Any:
    if isinstance(view, View) and isinstance(index, types.Integer):
        return signature(types.none, view, types.int64, view.element)
    return None


@_lowers(operator.setitem, _type_store, View, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    context.pack_value(
        builder, sig.args[0].element, args[2], _address(context, builder, sig.args[0], *args[:2])
    )
    return context.get_dummy_value()


@_lowers(len, lambda view: types.int64 if isinstance(view, View) else None, View)
def _length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@_lowers(primitives.popcount, lambda word: signature(types.int64, types.int64), types.int64)
def _popcount(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


def _type_list_bits(word: Any, first: Any, places: Any) -> Any:
    return signature(types.none, types.int64, types.int64, places)


@_lowers(primitives.list_bits, _type_list_bits, types.int64, types.int64, View)
def _list_bits(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    """A byte at a time: one vector from a table, and no branch."""
    word, first, places = args
    vector = ir.VectorType(I16, 8)
    rows = [vector(([bit for bit in range(8) if byte >> bit & 1] + [0] * 8)[:8]) for byte in range(256)]
    table = cgutils.global_constant(
        builder, builder.module.get_unique_name("bits"), ir.ArrayType(vector, 256)(rows)
    )
    base = _splat(builder, vector, builder.trunc(first, I16))
    at = I64(0)
    bytes_ = [builder.and_(builder.lshr(word, I64(shift)), I64(255)) for shift in range(0, 64, 8)]
    listed = [builder.load(builder.gep(table, [I64(0), byte])) for byte in bytes_]
    for byte, row in zip(bytes_, listed, strict=True):
        target = builder.bitcast(_address(context, builder, sig.args[2], places, at, 8), vector.as_pointer())
        builder.store(builder.add(row, base), target, align=2)
        base, at = builder.add(base, vector([8] * 8)), builder.add(at, builder.ctpop(byte))
    return context.get_dummy_value()


@_lowers(
    primitives.load_word, lambda data, start: signature(types.int64, data, types.int64), View, types.int64
)
def _load_word(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.load(
        builder.bitcast(_address(context, builder, sig.args[0], args[0], args[1], 8), I64.as_pointer()),
        align=1,
    )


@_lowers(primitives.float_bits, lambda value: signature(types.int64, types.float32), types.float32)
def _float_bits(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.sext(builder.bitcast(args[0], I32), I64)


@_lowers(primitives.bits_float, lambda bits: signature(types.float32, types.int64), types.int64)
def _bits_float(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.bitcast(builder.trunc(args[0], I32), ir.FloatType())


@_lowers(primitives.single, lambda value: signature(types.float32, types.float32), types.float32)
def _single(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return args[0]


def _type_copy(target: Any, at: Any, source: Any, start: Any, end: Any) -> Any:
    return signature(types.none, target, types.int64, source, types.int64, types.int64)


@_lowers(primitives.copy_bytes, _type_copy, View, types.int64, View, types.int64, types.int64)
def _copy_bytes(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    target, at, source, start, end = args
    count = builder.sub(end, start)
    to = _address(context, builder, sig.args[0], target, at, count)
    cgutils.raw_memcpy(builder, to, _address(context, builder, sig.args[2], source, start, count), count, 1)
    return context.get_dummy_value()


def _type_eight(view: Any, start: Any) -> Any:
    return signature(types.UniTuple(types.int64, 8), view, types.int64)


@_lowers(primitives.eight, _type_eight, View, types.int64)
def _eight(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    values = [_get_item(context, builder, sig, (args[0], builder.add(args[1], I64(i)))) for i in range(8)]
    return context.make_tuple(builder, sig.return_type, values)


def _type_lanes(values: Any, start: Any, floor: Any) -> Any:
    return signature(types.int64, values, types.int64, types.float32)


@_lowers(primitives.lanes_at_least, _type_lanes, View, types.int64, types.float32)
def _lanes_at_least(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    lanes = primitives.LANES
    vector = ir.VectorType(ir.FloatType(), lanes)
    values = builder.load(
        builder.bitcast(
            _address(context, builder, sig.args[0], args[0], args[1], lanes), vector.as_pointer()
        ),
        align=4,
    )
    floors = _splat(builder, vector, args[2])
    return builder.bitcast(builder.fcmp_ordered(">=", values, floors), I64)


@_lowers(
    primitives.prefetch, lambda array, index: signature(types.none, array, types.int64), View, types.int64
)
def _prefetch(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    call_type = ir.FunctionType(ir.VoidType(), [BYTES, I32, I32, I32])
    hint = cgutils.get_or_insert_function(builder.module, call_type, "llvm.prefetch.p0")
    address = builder.gep(builder.extract_value(args[0], 0), [args[1]])
    builder.call(hint, [builder.bitcast(address, BYTES), I32(0), I32(3), I32(1)])  # read, keep, data
    return context.get_dummy_value()
