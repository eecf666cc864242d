"""What compiled code reaches by address: SciPy's BLAS and LAPACK, and NumPy's random numbers."""

import ctypes
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

_DRAWS = ("next_uint64", "next_uint32", "next_double")


@dataclass(frozen=True)
class Intrinsic(ABC):
    """A function whose machine code is written here."""

    name: str

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {self.name}.")

    @cached_property
    def symbol(self) -> str:
        """Its name in machine code."""
        return self.name

    @cached_property
    def _numba_type_(self) -> Any:
        """How numba sees it: a function of any arguments."""
        from numba import extending, types
        from numba.core.typing.templates import AbstractTemplate

        result = self._result()

        class Template(AbstractTemplate):
            key = self

            def generic(self, kinds: Any, keywords: Any) -> Any:
                return result(*kinds)

        register: Any = extending.lower_builtin(self, types.VarArg(types.Any))
        register(self._lower)
        return types.Function(Template)

    @abstractmethod
    def _result(self) -> Any:
        """Which of numba's types it returns."""

    @abstractmethod
    def _lower(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        """Emit the machine code."""


class Routine(Intrinsic):
    """Called with Fortran's own arguments: arrays, numbers, and letters as ``np.uint8``."""

    @cached_property
    def symbol(self) -> str:
        """Link it, by name, since its address differs in each process and cannot be cached."""
        from llvmlite.binding import add_symbol
        from numba.extending import get_cython_function_address
        from scipy.linalg import cython_blas, cython_lapack

        library = cython_blas if self.name in cython_blas.__pyx_capi__ else cython_lapack
        symbol = f"sparsesvr_{self.name}"
        add_symbol(symbol, get_cython_function_address(library.__name__, self.name))
        return symbol

    def _result(self) -> Any:
        from numba import types

        return types.void

    def _lower(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        """Emit the call. Numbers go on the stack, since an array for each would cost far more."""
        from llvmlite import ir
        from numba import types
        from numba.core import cgutils

        addresses = []
        for kind, value in zip(signature.args, values, strict=True):
            if isinstance(kind, types.Array):
                address = context.make_array(kind)(context, builder, value).data
            elif types.unliteral(kind) in types.signed_domain:
                whole = context.cast(builder, value, kind, types.intc)
                address = cgutils.alloca_once_value(builder, whole)
            else:
                address = cgutils.alloca_once_value(builder, value)
            addresses.append(builder.bitcast(address, cgutils.voidptr_t))
        void = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(addresses))
        builder.call(cgutils.get_or_insert_function(builder.module, void, self.symbol), addresses)


def addresses_of(rng: np.random.Generator) -> tuple[int, ...]:
    """What ``generator_at`` makes into ``rng`` again, in compiled code, while ``rng`` lives.

    numba can take a generator whole, but crashes if it meets a Ctrl-C while unpacking one.
    """
    interface = rng.bit_generator.ctypes
    pointers = [getattr(interface, name) for name in ("state", *_DRAWS)]
    return tuple(ctypes.cast(pointer, ctypes.c_void_p).value or 0 for pointer in pointers)


class _GeneratorAt(Intrinsic):
    def _result(self) -> Any:
        from numba import typeof

        return typeof(np.random.default_rng())

    def _lower(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        from numba import typeof
        from numba.core import cgutils

        def struct(kind: Any, fields: dict[str, Any]) -> Any:
            place = cgutils.alloca_once(builder, context.get_value_type(kind), zfill=True)
            for name, value in fields.items():
                setattr(context.make_helper(builder, kind, ref=place), name, value)
            return builder.load(place)

        names = ["state", *(f"fnptr_{name}" for name in _DRAWS)]
        addresses = dict(zip(names, cgutils.unpack_tuple(builder, values[0]), strict=True))
        bits = struct(typeof(np.random.PCG64()), addresses)
        return struct(signature.return_type, {"bit_generator": bits})


generator_at = _GeneratorAt("generator_at")
