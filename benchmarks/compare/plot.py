"""Draws compare.py's ratios: a panel for each call, with a curve for each MPI."""

import math
from html import escape

COLORS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"]
COLUMNS, PANEL_WIDTH, PANEL_HEIGHT, TOP = 4, 220, 160, 62


def size_text(size: int) -> str:
    for unit, letter in ((1 << 20, "M"), (1 << 10, "K")):
        if size >= unit and size % unit == 0:
            return f"{size // unit}{letter}"
    return str(size)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def panel(cells: list[dict], peers: list[str], octaves: range) -> list[str]:
    left, right, top, bottom = 38, PANEL_WIDTH - 14, 24, PANEL_HEIGHT - 26
    first, last = (math.log2(cell["bytes"] or 1) for cell in (cells[0], cells[-1]))

    def x(size: int) -> float:
        share = (math.log2(size or 1) - first) / (last - first) if last > first else 0.5
        return left + 8 + share * (right - left - 16)

    def y(octave: float) -> float:
        return bottom - (octave - octaves[0]) / (len(octaves) - 1) * (bottom - top)

    parts = [text(left, 14, cells[0]["call"], 'font-weight="bold"')]
    for octave in octaves:
        if octave % math.ceil(len(octaves) / 7) == 0:
            parts.append(f'<path d="M{left} {y(octave):.1f}H{right}" stroke="{"#ddd" if octave else "#333"}"/>')
            parts.append(text(left - 4, y(octave) + 4, f"{2**octave}x" if octave >= 0 else f"1/{2**-octave}", 'text-anchor="end"'))
    free_from = 0.0
    for cell in cells:
        if cell["bytes"] and x(cell["bytes"]) >= free_from:
            parts.append(text(x(cell["bytes"]), bottom + 14, size_text(cell["bytes"]), 'text-anchor="middle"'))
            free_from = x(cell["bytes"]) + 24
    for index, peer in enumerate(peers):
        color = COLORS[index % len(COLORS)]
        points = [(x(cell["bytes"]), y(math.log2(cell["ratios"][peer]))) for cell in cells if peer in cell["ratios"]]
        path = " ".join(f"{across:.1f},{down:.1f}" for across, down in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{color}" stroke-width="2"/>')
        parts += [f'<circle cx="{across:.1f}" cy="{down:.1f}" r="2.5" fill="{color}"/>' for across, down in points]
    return parts


def draw(results: dict) -> str:
    peers = [peer for peer in results["versions"] if peer in results["summary"]]
    calls = list(dict.fromkeys(cell["call"] for cell in results["cells"]))
    logarithms = [0, *(math.log2(ratio) for cell in results["cells"] for ratio in cell["ratios"].values())]
    octaves = range(math.floor(min(logarithms)), max(1, math.ceil(max(logarithms))) + 1)
    top = TOP + 18 * ((len(peers) - 1) // COLUMNS)
    width, height = COLUMNS * PANEL_WIDTH, top + math.ceil(len(calls) / COLUMNS) * PANEL_HEIGHT
    title = f"How many times faster colltool is, by message bytes ({results['ranks']} ranks, {results['processor']})"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(12, 22, title, 'font-size="14" font-weight="bold"'),
    ]
    for index, peer in enumerate(peers):
        across, down = 12 + index % COLUMNS * PANEL_WIDTH, 44 + index // COLUMNS * 18
        parts.append(f'<rect x="{across}" y="{down - 9}" width="10" height="10" fill="{COLORS[index % len(COLORS)]}"/>')
        parts.append(text(across + 15, down, f"{peer}: {results['summary'][peer]['geometric_mean']:.2f}x overall"))
    for index, call in enumerate(calls):
        parts.append(f'<g transform="translate({index % COLUMNS * PANEL_WIDTH} {top + index // COLUMNS * PANEL_HEIGHT})">')
        parts += [*panel([cell for cell in results["cells"] if cell["call"] == call], peers, octaves), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
