"""Circular cones, and the second-order cone to which each can be stretched."""

from typing import NamedTuple

from sparsesvr._arrays import Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import norm


class CircularCone(NamedTuple):
    """The constraint ``|s| <= tangent * t`` on the variables ``block``, with the head t first."""

    block: slice
    tangent: float = 1.0


@compiled
def project_onto_cone(point: Vector) -> None:
    """Move a point to the nearest one of {(t, s) : |s| <= t}, with the head t stored first."""
    head, radius = point[0], norm(point[1:])
    if radius > head:
        height = max(head + radius, 0.0) / 2
        for i in range(len(point)):
            point[i] *= height / radius if height else 0.0
        point[0] = height
