"""Convex quadratic programs over circular cones, and the ellipsoids that such cones describe."""

from sparsesvr._solvers.cone.cones import CircularCone
from sparsesvr._solvers.cone.dnpc import ConeProgram, Run, advance
from sparsesvr._solvers.cone.feasibility import Ellipsoids

__all__ = ["CircularCone", "ConeProgram", "Ellipsoids", "Run", "advance"]
