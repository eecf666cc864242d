from itertools import count, islice, pairwise
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from two_classes import blobs, clarabel

from sparsesvr._solvers.cone import CircularCone, ConeProgram, Run, advance
from sparsesvr._solvers.cone.cones import project_onto_cone
from sparsesvr._solvers.nhsvm import ChanceProblem, ClassPair, Moments, proximity
from sparsesvr._solvers.nhsvm.forms import paper_program as program_of


def random_program(seed, n_equations=3):
    rng = np.random.default_rng(seed)
    root, A = rng.normal(size=(12, 10)), rng.normal(size=(n_equations, 10))
    inside = np.array([0, 0, 0, 1, 0, 0, 1, 0, 0, 0.0])
    cones = [CircularCone(slice(3, 6), 0.4), CircularCone(slice(6, 10), 2.5)]
    return ConeProgram(root.T @ root, 5 * rng.normal(size=10), A, A @ inside, cones)


def paper_program():
    y, X = blobs(shift=1.0)
    H = np.column_stack([np.ones(len(y)), X])
    pair = ClassPair(*(Moments.of([(H[y == k], np.ones(sum(y == k)))]) for k in (0, 1)))
    return program_of(ChanceProblem(proximity(pair, 1.0), (0.2, 0.4)))


def by_clarabel(program):
    """The variables, then the equations' multipliers."""
    x = cp.Variable(len(program.c))
    cones = [cp.SOC(tangent * x[block][0], x[block][1:]) for block, tangent in program.cones]
    equations = [program.A @ x == program.d] if len(program.d) else []
    objective = cp.quad_form(x, program.Q, assume_PSD=True) / 2 + program.c @ x
    cp.Problem(cp.Minimize(objective), cones + equations).solve(cp.CLARABEL)
    return np.concatenate([x.value, *(-equation.dual_value for equation in equations)])


def M_and_q(program):
    A, zeros = program.A, np.zeros((len(program.d),) * 2)
    return np.block([[program.Q, -A.T], [A, zeros]]), np.concatenate([program.c, -program.d])


def dnpc(program, relaxation, memory=0):
    run = Run.of(program, memory)
    for done in count():
        residual = advance(run, relaxation, done, done + 1)
        yield SimpleNamespace(Wu=run.iterate[1].copy(), residual=residual)


def converged(program, **settings):
    return next(it for it in islice(dnpc(program, **settings), 50_000) if it.residual < 1e-11)


@given(st.lists(st.floats(-100, 100), min_size=2, max_size=6))
def test_projection_splits_a_point_into_orthogonal_parts_in_the_cone_and_its_polar(values):
    point = np.array(values)
    project_onto_cone(near := point.copy())
    rest = near - point
    assert np.linalg.norm(near[1:]) <= near[0] + 1e-9
    assert np.linalg.norm(rest[1:]) <= rest[0] + 1e-9
    assert near @ rest == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("memory", [0, 10])
@pytest.mark.parametrize("n_equations", [0, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_general_circular_cone_program_gets_clarabels_solution(seed, n_equations, memory):
    program = random_program(seed, n_equations)
    u = converged(program, relaxation=1.5, memory=memory).Wu / program.W
    assert_allclose(u, by_clarabel(program), rtol=1e-3, atol=1e-3)


def test_the_iterates_are_those_of_algorithm_1_as_the_paper_writes_it():
    program = paper_program()
    (M, q), W = M_and_q(program), np.diag(program.W)
    u = np.zeros(len(q))
    for iterate in islice(dnpc(program, relaxation=1.8), 50):
        projected = W @ u - np.linalg.solve(W, M @ u + q)
        for cone in program.cones:
            project_onto_cone(projected[cone.block])
        u = u - 1.8 * np.linalg.solve(W + np.linalg.solve(W, M), W @ u - projected)
        assert_allclose(iterate.Wu, W @ u, atol=1e-9)


@pytest.mark.parametrize("r", [0.5, 1.0, 1.8])
@pytest.mark.parametrize("of_the_paper", [True, False])
def test_each_plain_step_contracts_as_theorem_2_says(of_the_paper, r):
    if of_the_paper:
        program, known = paper_program(), clarabel(*blobs(shift=1.0), (0.2, 0.4), 1).planes.ravel()
    else:
        program, known = random_program(0), by_clarabel(random_program(0))
    W = program.W
    root_of_G = np.diag(W) + M_and_q(program)[0] / W[:, None]
    optimum = converged(program, relaxation=1.8).Wu / W
    assert_allclose(optimum[: len(known)], known, rtol=1e-3, atol=1e-3)
    for before, after in pairwise(islice(dnpc(program, relaxation=r), 100)):
        old, new = (np.sum((root_of_G @ (it.Wu / W - optimum)) ** 2) for it in (before, after))
        assert new <= old - r * (2 - r) * before.residual**2 + 1e-8


def test_anderson_acceleration_takes_far_fewer_steps():
    def steps(memory):
        run = dnpc(paper_program(), relaxation=1.5, memory=memory)
        return next(k for k, iterate in enumerate(run) if iterate.residual < 1e-8)

    assert steps(10) < steps(0) / 3
