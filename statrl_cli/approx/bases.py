"""The general-purpose features. All but one-hot are of a state's coordinates, scaled to [0, 1]."""

import itertools
import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy import sparse

from statrl_cli.approx.features import (
    Features,
    computed_features,
    identity_features,
    listed_features,
)
from statrl_cli.core.arrays import Array, shared
from statrl_cli.core.errors import InputError
from statrl_cli.core.parameters import Count, Flag, Label, Number, Positive
from statrl_cli.core.registry import register
from statrl_cli.envs.problem import OwnEncoder
from statrl_cli.kernel.contract import Encoder
from statrl_cli.kernel.part import Fixed, fixed_if_small
from statrl_cli.kernel.store import State
from statrl_cli.learning.context import Context, check_memory

Order = Annotated[int, Field(ge=0, le=1000, strict=True)]


class Scaled(Encoder):
    low: Array
    factor: Array

    def unit(self, state: State, axis: int) -> float:
        return (state[axis] - self.low[axis]) * self.factor[axis]


def _scaling(context: Context) -> tuple[Array, Array]:
    low, high = context.problem.scale
    return shared(low), shared(1 / np.where(high > low, high - low, 1.0))


def _per_axis(context: Context, given: Any, name: str) -> list[Any]:
    axes = context.problem.scale.shape[1] if context.problem.listed else len(context.problem.state_like)
    if isinstance(given, list) and len(given) != axes:
        raise InputError(f"has {len(given)} entries, but states have {axes} coordinates", (name,))
    return given if isinstance(given, list) else [given] * axes


def _grid(axes: list[Any]) -> Array:
    """Every combination of one entry from each axis, a row each."""
    check_memory("the features", math.prod(map(len, axes)) * 64)
    return np.array(list(itertools.product(*axes)))


@register("features")
def default(context: Context) -> Features:
    """The problem's own features if it has some, else one-hot for listed states, else the coordinates."""
    if context.problem.features:
        return own(context)
    return one_hot(context) if context.problem.listed else inputs(context, constant=True)


@register("features")
def own(context: Context, names: list[Label] | None = None) -> Features:
    """The features that the problem defines.

    Parameters:
        names: which of them, where the problem offers a choice
    """
    if context.problem.features is None:
        raise InputError("this problem has no features of its own")
    built: Any = context.problem.features(names)
    if isinstance(built, OwnEncoder):
        return computed_features(context, built.encoder, built.size, by_action=built.by_action)
    by_pair = np.concatenate([built] * (context.problem.horizon or 1))
    return listed_features(
        by_pair.reshape(-1, by_pair.shape[-1]), by_pair.shape[1] if by_pair.ndim == 3 else None
    )


@register("features")
def one_hot(context: Context) -> Features:
    """One feature a state, which makes a linear function a table."""
    return identity_features(context.problem.state_count)


class Inputs(Encoder):
    centre: Array
    factor: Array

    def encode(self, state: State, indices: Array, values: Array, start: int) -> None:
        for axis in range(len(state)):
            values[np.uint64(start + axis)] = (state[axis] - self.centre[axis]) * self.factor[axis]


@register("features")
def inputs(context: Context, scale: list[Number] | None = None, constant: Flag = False) -> Features:
    """The coordinates themselves, mapped to [-1, 1] where their bounds are known; one-hot if there are none.

    Parameters:
        scale: multiply the coordinates by these instead
        constant: add a last feature that is always 1
    """
    problem = context.problem
    if problem.listed and problem.coordinates is None:
        return one_hot(context)
    if problem.describe and problem.features:
        return own(context)
    axes = len(problem.state_like) if problem.coordinates is None else problem.coordinates.shape[1]
    centre, factor = np.zeros(axes), np.ones(axes) if scale is None else np.array(scale, float)
    if len(factor) != axes:
        raise InputError(f"has {len(factor)} entries, but states have {axes} coordinates", ("scale",))
    if scale is None and (problem.listed or problem.bounds is not None):
        centre, factor = problem.scale.mean(axis=0), 2 * _scaling(context)[1]
    return computed_features(context, Inputs(shared(centre), shared(factor)), axes + constant)


class Polynomial(Scaled):
    powers: Array

    def encode(self, state: State, indices: Array, values: Array, start: int) -> None:
        for k in range(len(self.powers)):
            product = 1.0
            for axis in range(len(state)):
                product *= self.unit(state, axis) ** self.powers[k, axis]
            values[start + k] = product


@register("features")
def polynomial(context: Context, order: Order | list[Order] = 2) -> Features:
    """Products of powers of the coordinates, which stay unscaled if they have no bounds.

        x_c(s) = prod_i s_i ^ c_i, with each c_i from 0 to order

    Parameters:
        order: the highest power, or one for each coordinate
    """
    powers = _grid([range(top + 1) for top in _per_axis(context, order, "order")])
    unscaled = shared(np.zeros(powers.shape[1])), shared(np.ones(powers.shape[1]))
    scaling = _scaling(context) if context.problem.listed or context.problem.bounds is not None else unscaled
    return computed_features(context, Polynomial(*scaling, shared(powers)), len(powers))


class Fourier(Scaled):
    frequencies: Array

    def encode(self, state: State, indices: Array, values: Array, start: int) -> None:
        for k in range(len(self.frequencies)):
            angle = 0.0
            for axis in range(len(state)):
                angle += self.frequencies[k, axis] * self.unit(state, axis)
            values[start + k] = np.cos(angle)


@register("features")
def fourier(context: Context, order: Order | list[Order] = 5) -> Features:
    """The Fourier cosine basis.

        x_c(s) = cos(pi c . s), with each c_i from 0 to order

    Parameters:
        order: the highest frequency, or one for each coordinate
    """
    multiples = _grid([range(top + 1) for top in _per_axis(context, order, "order")])
    return computed_features(context, Fourier(*_scaling(context), shared(np.pi * multiples)), len(multiples))


class Radial(Scaled):
    centres: Array
    sharpness: Array

    def encode(self, state: State, indices: Array, values: Array, start: int) -> None:
        for k in range(len(self.centres)):
            distance = 0.0
            for axis in range(len(state)):
                distance += ((self.unit(state, axis) - self.centres[k, axis]) * self.sharpness[axis]) ** 2
            values[start + k] = np.exp(-0.5 * distance)


@register("features")
def radial(
    context: Context,
    centres: Count | list[Count] = 5,
    sigma: Positive | list[Positive] | None = None,
    constant: Flag = True,
) -> Features:
    """Gaussian bumps on an even grid.

        x_c(s) = exp(-|s - c|^2 / (2 sigma^2))

    Parameters:
        centres: how many along each coordinate
        sigma: their width, in the coordinates' own units; by default the distance between centres
        constant: add a last feature that is always 1
    """
    counts, (low, factor) = _per_axis(context, centres, "centres"), _scaling(context)
    check_memory("the features", math.prod(counts) * 64)
    points = _grid([np.linspace(0, 1, count) if count > 1 else [0.5] for count in counts])
    sharpness = np.maximum(np.array(counts, float) - 1, 1)
    if sigma is not None:
        sharpness = 1 / (np.array(_per_axis(context, sigma, "sigma")) * factor)
    return computed_features(
        context, Radial(low, factor, shared(points), shared(sharpness)), len(points) + constant
    )


class Tiles(Scaled):
    """Each coordinate is cut into steps of 1 / tilings of a tile. A tile's index is a sum over coordinates."""

    steps: Array  # along each coordinate
    terms: Array  # by coordinate, step and tiling
    tilings: int

    def binary(self) -> bool:
        return True

    def encode(self, state: State, indices: Array, values: Array, start: int) -> None:
        for axis in range(len(state)):
            scaled = self.unit(state, axis) * self.steps[axis]
            step = np.uint64(np.int64(min(scaled, self.steps[axis] - 1.0) if scaled > 0.0 else 0.0))
            for tiling in range(self.tilings):
                entry, term = np.uint64(start + tiling), self.terms[axis, step, tiling]
                indices[entry] = indices[entry] + term if axis else term


@register("features")
def tiles(context: Context, tilings: Count = 8, tiles: Count | list[Count] = 8) -> Features:
    """Tile coding. Tiling t is shifted by t, 3t, 5t, ... parts in `tilings` of a tile along the coordinates.

    Parameters:
        tilings: how many overlapping grids, which is how many features are active
        tiles: how many tiles span each coordinate
    """
    counts = _per_axis(context, tiles, "tiles")
    edges = [count + (tilings > 1) for count in counts]
    size = tilings * math.prod(edges)
    check_memory("the features", 2 * size + len(counts) * max(counts) * tilings**2)
    tiling, step = np.arange(tilings), np.arange(max(counts) * tilings)[:, None]
    terms = np.array(
        [
            (step + tiling * (2 * axis + 1) % tilings) // tilings * math.prod(edges[axis + 1 :])
            for axis in range(len(counts))
        ]
    )
    terms[0] += tiling * math.prod(edges)
    steps = shared(np.array(counts, float) * tilings)
    encoder = Tiles(*_scaling(context), steps, shared(terms, np.uint32), fixed_if_small(tilings, 32))
    return computed_features(context, encoder, size, tilings)


@register("features")
def aggregation(context: Context, groups: Count | list[Count] = 10) -> Features:
    """State aggregation: one feature for each of some equal groups of neighbouring states.

    Parameters:
        groups: how many along each coordinate, or along the list of states if they have no coordinates
    """
    problem = context.problem
    if problem.listed and problem.coordinates is None and isinstance(groups, int):
        states = problem.probes
        groups = min(groups, len(states))
        return listed_features(
            sparse.coo_array((np.ones(len(states)), (states, states * groups // len(states))))
        )
    return tiles(context, 1, groups)


class Hats(Scaled):
    knots: Array
    axes: int

    def encode(self, state: State, indices: Array, values: Array, start: int) -> None:
        for corner in range(1 << self.axes):
            index, weight = 0, 1.0
            for axis in range(len(state)):
                scaled = self.unit(state, axis) * (self.knots[axis] - 1)
                place = min(scaled, self.knots[axis] - 1.0) if scaled > 0.0 else 0.0
                below, upper = min(int(place), self.knots[axis] - 2), corner >> axis & 1
                index = index * self.knots[axis] + below + upper
                weight *= place - below if upper else 1.0 - (place - below)
            indices[start + corner], values[start + corner] = index, weight


@register("features")
def interpolation(context: Context, knots: Count | list[Count] = 10) -> Features:
    """Triangular features, which interpolate linearly between the knots of an even grid.

    Parameters:
        knots: how many along each coordinate, both ends included
    """
    counts = _per_axis(context, knots, "knots")
    if min(counts) < 2:
        raise InputError("must be at least 2", ("knots",))
    check_memory("the features", 2 * math.prod(counts))
    encoder = Hats(*_scaling(context), shared(counts, np.int64), Fixed(len(counts)))
    return computed_features(context, encoder, math.prod(counts), 2 ** len(counts))
