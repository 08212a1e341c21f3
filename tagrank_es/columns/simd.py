"""Vector operations that Numba has no spelling for, as portable LLVM instructions.

Compiled code can hold `Lanes`: LANES int32 numbers that stay in the processor's registers. Nothing here
checks an index.
"""

# mypy: disable-error-code="misc,untyped-decorator"

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 64
SCATTERED = 8

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_INT32, LANES)
_ZEROS = ir.Constant(_VECTOR, None)


class _Array(NamedTuple):
    """LLVM's pointers have no type, so each step and each load names the type of the elements."""

    address: Any
    element: Any

    def at(self, builder: Any, place: Any) -> Any:
        return builder.gep(self.address, [place], source_etype=self.element)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


@intrinsic
def load(typing_context: Any, numbers: Any, start: Any) -> Any:
    """The numbers from `start` on. Unsigned ones of 16 bits are widened."""

    def build(builder: Any, numbers: Any, start: Any) -> Any:
        loaded = builder.load(numbers.at(builder, start), align=2, typ=ir.VectorType(numbers.element, LANES))
        return builder.zext(loaded, _VECTOR)

    return Lanes()(numbers, types.int64), _code(build)


@intrinsic
def store(typing_context: Any, numbers: Any, start: Any, lanes: Any) -> Any:
    def build(builder: Any, numbers: Any, start: Any, lanes: Any) -> None:
        builder.store(lanes, numbers.at(builder, start), align=4)

    return types.void(numbers, types.int64, lanes), _code(build)


@intrinsic
def zeros(typing_context: Any) -> Any:
    return Lanes()(), _code(lambda builder: _ZEROS)


@intrinsic
def multiply_add(typing_context: Any, lanes: Any, factor: Any, sums: Any) -> Any:
    def build(builder: Any, lanes: Any, factor: Any, sums: Any) -> Any:
        return builder.add(builder.mul(lanes, _repeated(builder, factor)), sums)

    return Lanes()(lanes, types.int32, sums), _code(build)


@intrinsic
def any_above(typing_context: Any, lanes: Any, threshold: Any) -> Any:
    """Several times as quick as `flags_above`."""

    def build(builder: Any, lanes: Any, threshold: Any) -> Any:
        while (size := lanes.type.count) > 8:
            low, high = (
                builder.shuffle_vector(
                    lanes, lanes, ir.Constant(ir.VectorType(_INT32, size // 2), list(half))
                )
                for half in (range(size // 2), range(size // 2, size))
            )
            lanes = builder.select(builder.icmp_signed(">", low, high), low, high)
        flags = _above(builder, lanes, threshold)
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(lanes, types.int32), _code(build)


@intrinsic
def flags_above(typing_context: Any, lanes: Any, threshold: Any) -> Any:
    """A number whose bit i says whether lane i is above the threshold."""
    return types.int64(lanes, types.int32), _code(_above)


@intrinsic
def lowest_flag(typing_context: Any, flags: Any) -> Any:
    """The place of the lowest bit that is set."""
    return types.int64(types.int64), _code(lambda builder, flags: builder.cttz(flags, ir.IntType(1)(1)))


@intrinsic
def scatter(
    typing_context: Any, sums: Any, first: Any, places: Any, steps: Any, start: Any, factor: Any
) -> Any:
    """`sums[places[i] - first] += steps[i] * factor`, for SCATTERED values of i from `start` on.

    All places are read before any sum is written, so that no read waits to learn where a write goes.
    """

    def build(builder: Any, sums: Any, first: Any, places: Any, steps: Any, start: Any, factor: Any) -> None:
        def read(numbers: Any, offset: int, kind: Any) -> Any:
            address = numbers.at(builder, builder.add(start, _INT64(offset)))
            return builder.zext(builder.load(address, typ=numbers.element), kind)

        base = sums._replace(address=sums.at(builder, builder.neg(first)))
        slots = [base.at(builder, read(places, offset, _INT64)) for offset in range(SCATTERED)]
        for offset, slot in enumerate(slots):
            product = builder.mul(read(steps, offset, _INT32), factor)
            builder.store(builder.add(builder.load(slot, typ=sums.element), product), slot)

    return types.void(sums, types.int64, places, steps, types.int64, types.int32), _code(build)


@intrinsic
def prefetch(typing_context: Any, numbers: Any, place: Any) -> Any:
    """Start to fetch a number that will be needed soon. It may lie past the end."""

    def build(builder: Any, numbers: Any, place: Any) -> None:
        address = numbers.at(builder, place)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(fetch, [address, _INT32(0), _INT32(2), _INT32(1)])

    return types.void(numbers, types.int64), _code(build)


def _code(build: Callable[..., Any]) -> Callable[..., Any]:
    """What Numba calls for an operation's instructions. `build` gets each array as an `_Array`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = (
            _array(context, builder, kind, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        return build(builder, *values) or context.get_dummy_value()

    return generate


def _array(context: Any, builder: Any, kind: Any, value: Any) -> _Array:
    data = context.make_array(kind)(context, builder, value).data
    # Numba may still give a typed pointer, which llvmlite would not cast to an opaque one directly.
    address = builder.inttoptr(builder.ptrtoint(data, _INT64), ir.PointerType())
    return _Array(address, context.get_data_type(kind.dtype))


def _repeated(builder: Any, number: Any, size: int = LANES) -> Any:
    nothing = ir.Constant(ir.VectorType(_INT32, size), None)
    return builder.shuffle_vector(builder.insert_element(nothing, number, _INT32(0)), nothing, nothing)


def _above(builder: Any, lanes: Any, threshold: Any) -> Any:
    size = lanes.type.count
    return builder.bitcast(
        builder.icmp_signed(">", lanes, _repeated(builder, threshold, size)), ir.IntType(size)
    )
