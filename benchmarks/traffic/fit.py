#!/usr/bin/env python3
"""Prints plugins/coll/shm/weights.inc, from the cells that sweep.py has kept. Needs NumPy and SciPy.

Least squares gives each method's time. The weights are then moved until the least estimate is seldom far from best.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize, nnls

METHODS = {"eager": "flat", "dissemination": "flat", "pipeline": "flat", "single_copy": "measured", "sliced": "sliced"}
METHODS |= {"tree": "tree", "levels": "levels"}
SHORT_BYTES = 1024
DROPPED = 4.0  # node_traffic drops an algorithm that takes so many times the best


def method_of(collective: str, algorithm: str) -> str | None:
    return "chain" if (collective, algorithm) == ("scan", "pipeline") else METHODS.get(algorithm)


def charge(cell: dict[str, Any], algorithm: str) -> float:
    """In nanoseconds, with up to a tenth more for what a call takes from others: the link between packages, or memory."""
    time = cell["seconds"][algorithm] * 1e9
    takes_long_slots = cell["bytes"] <= SHORT_BYTES and algorithm not in ("eager", "dissemination", "tree")
    return time + (time / 10 if takes_long_slots else min(time / 10, cell["crossing"][algorithm] / 2))


def fit(collective: str, cells: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    # In this order `eager` stands for the flat method where it can run.
    rows = [{method_of(collective, name): charge(cell, name) for name in sorted(cell["seconds"], reverse=True)} for cell in cells]
    methods = sorted({method for row in rows for method in row if method})
    times = np.array([[row.get(method, np.nan) for method in methods] for row in rows])
    terms = np.array([cell["terms"] for cell in cells], dtype=float)
    short_only = [method == "tree" or (collective, method) == ("scan", "flat") for method in methods]
    is_out = np.outer([cell["bytes"] > SHORT_BYTES for cell in cells], short_only)
    best = np.nanmin(times, axis=1, keepdims=True)
    ratios = np.nan_to_num(times / best, nan=DROPPED)
    regret = np.log(ratios) + 0.5 / (1 + (1.22 / ratios) ** 40)
    scales = 1 / np.maximum((terms / best).max(axis=0), 1e-9)
    scaled = terms * scales / best
    known = ~np.isnan(times)
    weights = np.array([nnls(scaled[k] / ratios[k, m, None], np.ones(k.sum()))[0] for m, k in enumerate(known.T)])

    def cost(flat: np.ndarray, sharpness: float) -> tuple[float, np.ndarray]:
        estimates = scaled @ flat.reshape(weights.shape).T + 1e-9
        logs = np.log(estimates)
        odds = np.where(is_out, np.inf, logs)
        chances = np.exp(-sharpness * (odds - odds.min(axis=1, keepdims=True)))
        chances /= chances.sum(axis=1, keepdims=True)
        expected = (chances * regret).sum(axis=1, keepdims=True)
        # So that they stay estimates of time, and hold for teams that the sweep has not seen.
        errors = np.where(known, logs - np.log(ratios), np.where(is_out, 0, np.minimum(logs - np.log(DROPPED), 0)))
        slopes = (-sharpness * chances * (regret - expected) + 0.02 * errors) / estimates
        return expected.sum() + 0.01 * (errors**2).sum(), (slopes.T @ scaled).ravel()

    for sharpness in (3, 8, 20, 50):
        bounds = [(0, None)] * weights.size
        found = minimize(cost, weights.ravel(), (sharpness,), "L-BFGS-B", jac=True, bounds=bounds)
        weights = found.x.reshape(weights.shape)
    return dict(zip(methods, np.rint(weights * scales * 65536 * terms.any(axis=0)).astype(int), strict=True))


def main() -> None:
    cells = [cell for name in sys.argv[1:] for cell in json.loads(Path(name).read_text())]
    print("// Written by benchmarks/traffic/fit.py.")
    for collective in dict.fromkeys(cell["collective"] for cell in cells):
        for method, weights in fit(collective, [cell for cell in cells if cell["collective"] == collective]).items():
            print(f"{{COLLTOOL_{collective.upper()}, Method::{method}, {{{', '.join(map(str, weights))}}}}},")


if __name__ == "__main__":
    main()
