"""Calls from compiled code to SciPy's BLAS and LAPACK, which take every argument by address."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Routine:
    """Called with Fortran's own arguments: arrays, numbers, and letters as ``np.uint8``."""

    name: str

    def __call__(self, *arguments: Any) -> None:
        raise TypeError(f"Only compiled code can call {self.name}.")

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

    @cached_property
    def _numba_type_(self) -> Any:
        """How numba sees it: a function of any arguments, with no result."""
        from numba import extending, types
        from numba.core.typing.templates import AbstractTemplate

        class Template(AbstractTemplate):
            key = self

            def generic(self, kinds: Any, keywords: Any) -> Any:
                return types.void(*kinds)

        register: Any = extending.lower_builtin(self, types.VarArg(types.Any))
        register(self._lower)
        return types.Function(Template)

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
