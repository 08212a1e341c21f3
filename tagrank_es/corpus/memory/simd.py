"""Two machine operations that Numba has no spelling for, as portable LLVM instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 64


@intrinsic  # type: ignore[untyped-decorator]
def flags_above(typing_context: Any, scores: Any, start: Any, bar: Any) -> Any:
    """A number whose bit i says whether `scores[start + i] > bar`, for LANES int32 scores."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, first, limit = arguments
        vector = ir.VectorType(ir.IntType(32), LANES)
        data = context.make_array(signature.args[0])(context, builder, array).data
        loaded = builder.load(builder.bitcast(builder.gep(data, [first]), vector.as_pointer()), align=4)
        zeros = ir.Constant(vector, None)
        one = builder.insert_element(zeros, limit, ir.Constant(ir.IntType(32), 0))
        above = builder.icmp_signed(">", loaded, builder.shuffle_vector(one, zeros, zeros))
        return builder.bitcast(above, ir.IntType(LANES))

    return types.int64(scores, types.int64, types.int32), build


@intrinsic  # type: ignore[untyped-decorator]
def lowest_flag(typing_context: Any, flags: Any) -> Any:
    """The place of the lowest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 1))

    return types.int64(types.int64), build
