"""Derives the polynomials and constants of the math library. Needs mpmath; the build does not.

Usage: python3 derive_coefficients.py > coefficients.clh
"""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mpmath import mp

Number = Any
Function = Callable[[Number], Number]

SIGNIFICANT_BITS = {"float": 24, "double": 53}
GRID_POINTS = 600
MAX_EXCHANGES = 20
TWO_OVER_PI_WORDS = 20
ERFC_PIVOT = 3

mp.prec = 256


@dataclass
class Fit:
    """A polynomial P such that base(x) + factor(x) P(x) is close to exact(x), in relative terms."""

    name: str
    formula: str
    interval: tuple[Number, Number]
    terms: dict[str, int]
    exact: Function
    base: Function = lambda _: 0
    factor: Function = lambda _: 1
    importance: Function | None = None  # Weighs the absolute error instead.

    def sample(self, x: Number) -> tuple[Number, Number, Number]:
        """x, the ideal P(x), and the weight of an error there."""
        exact, factor = self.exact(x), self.factor(x)
        weight = self.importance(x) if self.importance else factor / exact
        return x, (exact - self.base(x)) / factor, abs(weight)


def odd_series(name: str, function: str, end: Number, terms: dict[str, int]) -> Fit:
    return Fit(
        name,
        f"{function}(x) = x + x^3 P(x^2)",
        (0, end**2),
        terms,
        exact=lambda z: getattr(mp, function)(mp.sqrt(z)),
        base=mp.sqrt,
        factor=lambda z: z**1.5,
    )


def log_of_ratio(z: Number) -> Number:
    return 2 * mp.atanh(mp.sqrt(z))


def scaled_erfc(t: Number) -> Number:
    x = ERFC_PIVOT * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (x + ERFC_PIVOT)


def stirling_rest(z: Number) -> Number:
    x = 1 / mp.sqrt(z)
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x


HALF_LN2 = (-0.3466, 0.3466)
RATIO_SQUARED = (0, 0.02944)  # Of s = (m - 1) / (m + 1), for m within a factor of sqrt(2) of 1.
EIGHTH_TURN = 0.82  # A little over pi / 4: the quadrant of a large angle is rounded.

# fmt: off
FITS = [
    Fit("exp_slope", "e^x = 1 + x P(x)", HALF_LN2, {"float": 5, "double": 11},
        mp.exp, lambda _: 1, lambda x: x),
    Fit("exp2_slope", "2^x = 1 + x P(x)", (-0.5, 0.5), {"float": 5, "double": 11},
        lambda x: 2**x, lambda _: 1, lambda x: x),
    Fit("short_exp2_slope", "2^x = 1 + x P(x)", (-0.5, 0.5), {"double": 6},
        lambda x: 2**x, lambda _: 1, lambda x: x),
    Fit("expm1_tail", "e^x - 1 = x + x^2 P(x)", HALF_LN2, {"float": 5, "double": 11},
        mp.expm1, lambda x: x, lambda x: x * x),
    odd_series("sinh_tail", "sinh", 1, {"float": 3, "double": 7}),
    Fit("log1p_tail", "log(1 + x) = x + x^2 P(x)", (-0.2929, 0.4143), {"float": 8},
        mp.log1p, lambda x: x, lambda x: x * x),
    Fit("log_ratio_tail", "log((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)", RATIO_SQUARED,
        {"double": 7}, log_of_ratio, lambda z: 2 * mp.sqrt(z), lambda z: z**1.5),
    Fit("log_ratio_far_tail", "log((1 + s) / (1 - s)) = 2 s + 2/3 s^3 + s^5 P(s^2)", RATIO_SQUARED,
        {"double": 7}, log_of_ratio, lambda z: 2 * mp.sqrt(z) * (1 + z / 3), lambda z: z**2.5),
    Fit("short_log2_ratio", "log2((1 + s) / (1 - s)) = s P(s^2)", RATIO_SQUARED, {"double": 5},
        lambda z: log_of_ratio(z) / mp.ln2, factor=mp.sqrt),
    Fit("inverse_cbrt_guess", "x^(-1/3) = P(x)", (0.7071, 1.4143), {"float": 5, "double": 6},
        lambda x: 1 / mp.cbrt(x)),
    odd_series("sin_tail", "sin", EIGHTH_TURN, {"float": 3, "double": 6}),
    Fit("cos_slope", "cos(x) = 1 + x^2 P(x^2)", (0, EIGHTH_TURN**2), {"float": 4, "double": 7},
        lambda z: mp.cos(mp.sqrt(z)), lambda _: 1, lambda z: z),
    odd_series("half_turn_sin_tail", "sin", 1.6, {"float": 4}),
    odd_series("asin_tail", "asin", 0.5, {"float": 5, "double": 12}),
    odd_series("atan_tail", "atan", 1, {"float": 8, "double": 20}),
    Fit("erf_excess", "erf(x) = x + x P(x^2)", (0, 1), {"float": 6, "double": 12},
        lambda z: mp.erf(mp.sqrt(z)), mp.sqrt, mp.sqrt),
    Fit("erfc_exponent", "erf(1 + x) = 1 - 2^P(x)", (0, 3), {"float": 6},
        lambda x: mp.log(mp.erfc(1 + x), 2), importance=lambda x: mp.erfc(1 + x) * mp.ln2),
    Fit("scaled_erfc", "erfc(x) = e^(-x^2) P((x - k) / (x + k)) / (x + k), k = ERFC_PIVOT",
        (-1, 0.81), {"float": 10, "double": 23}, scaled_erfc),
    Fit("lgamma_slope", "lgamma(2 + x) = x P(x)", (-0.5, 0.5), {"double": 18},
        lambda x: mp.loggamma(2 + x), factor=lambda x: x),
    Fit("stirling_tail", "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x",
        (0, 1 / 24**2), {"double": 4}, stirling_rest, lambda _: mp.log(2 * mp.pi) / 2, mp.sqrt),
]
# fmt: on

# A name, the value, how many parts, and whether the first is to have an exact product with any
# exponent.
SUMS = [
    ("LN2", mp.ln2, 2, True),
    ("LOG10_2", mp.log10(2), 2, True),
    ("LOG10_E", mp.log10(mp.e), 2, False),
    ("HALF_PI", mp.pi / 2, 3, False),
    ("TWO_THIRDS", mp.mpf(2) / 3, 2, False),
]
EXPONENT_BITS = {"float": 8, "double": 11}


def minimax(fit: Fit, count: int) -> tuple[list[Number], Number]:
    """Remez's exchange on a grid. Gives the coefficients, lowest first, and the error."""
    low, high = map(mp.mpf, fit.interval)
    nodes = (mp.cospi((i + 0.5) / mp.mpf(GRID_POINTS)) for i in range(GRID_POINTS))
    grid = [fit.sample((low + high + (low - high) * node) / 2) for node in nodes]
    chosen = [(GRID_POINTS - 1) * (3 * i + 1) // (3 * count + 3) for i in range(count + 1)]

    for _ in range(MAX_EXCHANGES):
        points = [grid[i] for i in chosen]
        rows = [
            [x**k for k in range(count)] + [(-1) ** row / weight]
            for row, (x, _, weight) in enumerate(points)
        ]
        terms = list(mp.lu_solve(rows, [ideal for _, ideal, _ in points]))[:count]
        errors = [(mp.polyval(terms[::-1], x) - ideal) * weight for x, ideal, weight in grid]

        runs = groupby(enumerate(errors), key=lambda entry: entry[1] > 0)
        peaks = [max(run, key=lambda entry: abs(entry[1]))[0] for _, run in runs]
        while len(peaks) > count + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
        if peaks == chosen:
            return terms, max(map(abs, errors))
        chosen = peaks
    raise ArithmeticError(f"{fit.name} does not converge")


def rounded(value: Number, bits: int) -> Number:
    with mp.workprec(bits):
        return +value


def literal(value: Number, kind: str) -> str:
    digits, exponent = float(rounded(value, SIGNIFICANT_BITS[kind])).hex().split("p")
    return f"{digits.rstrip('0')}p{exponent}{'f' if kind == 'float' else ''}"


def print_wrapped(opening: str, items: list[str], closing: str) -> None:
    text = opening + ", ".join(items) + closing
    print(textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False))


def print_polynomials(fit: Fit) -> None:
    print(f"\n/* {fit.formula} */")
    for kind, count in fit.terms.items():
        terms, error = minimax(fit, count)
        items = [kind, fit.name] + [literal(term, kind) for term in terms]
        print(f"/* Within 2^{float(mp.log(error, 2)):.1f}. */")
        print_wrapped("POLYNOMIAL(", items, ")")


def parts_of(value: Number, count: int, short: bool, kind: str) -> list[str]:
    parts = []
    for i in range(count):
        spare_bits = EXPONENT_BITS[kind] if short and i == 0 else 0
        part = rounded(value, SIGNIFICANT_BITS[kind] - spare_bits)
        parts.append(literal(part, kind))
        value -= part
    return parts


def main() -> None:
    print("/* Written by derive_coefficients.py. Errors are those before rounding. */")
    print(f"\nenum {{ ERFC_PIVOT = {ERFC_PIVOT} }};")

    print("\n/* Each constant is the sum of its numbered parts. */")
    for name, value, count, short in SUMS:
        columns = [parts_of(+value, count, short, kind) for kind in SIGNIFICANT_BITS]
        for i in range(count):
            print(f"#define {name}_{i} BY_PRECISION(real, {columns[0][i]}, {columns[1][i]})")

    print("\n/* The first word is the integer part. */")
    with mp.workprec(64 * TWO_OVER_PI_WORDS + 64):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(TWO_OVER_PI_WORDS)]
    print_wrapped("static __constant ulong two_over_pi[] = { ", [hex(w) for w in words], " };")

    for fit in FITS:
        print_polynomials(fit)


if __name__ == "__main__":
    main()
