"""From a formula or arrays to a checked, named matrix, its scaling, and back."""

from sparsesvr._design.coding import INTERCEPT
from sparsesvr._design.design import Design
from sparsesvr._design.features import Features, Rows
from sparsesvr._design.scaling import Scaling

__all__ = ["INTERCEPT", "Design", "Features", "Rows", "Scaling"]
