"""Sines and cosines of bounded angles. The C library's branch on the size, which interleaved runs mispredict."""

import math

from statrl_cli.kernel.compiler import helper

_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(14))
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8))


@helper
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule on the even and the odd terms apart, which halves the wait."""
    even = odd = 0.0
    for k in range(len(coefficients) - 2, -1, -2):
        even, odd = even * (x * x) + coefficients[k], odd * (x * x) + coefficients[k + 1]
    return even + odd * x


@helper
def cosine(angle: float) -> float:
    """Good to 1e-13 up to 3.7."""
    return _polynomial(_COSINE, angle * angle)


@helper
def small_sine_and_cosine(angle: float) -> tuple[float, float]:
    """Good to 1e-15 up to 0.5."""
    return angle * _polynomial(_SINE, angle * angle), _polynomial(_COSINE[:8], angle * angle)
