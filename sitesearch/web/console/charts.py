"""The geometry of a chart of stacked bars, in per cent, so that it fits any width."""

from collections.abc import Sequence

from msgspec import Struct

_STEPS = 4
_MOST_LABELS = 4
_FEWEST_SLOTS = 12  # so that a few bars do not fill the width


class Column(Struct, frozen=True):
    label: str
    amounts: tuple[int, ...]  # one for each series, from the bottom up


class Bar(Struct, frozen=True):
    column: Column
    x: float
    labelled: bool
    parts: list[tuple[float, float]]  # the top and the height of each


class Chart(Struct, frozen=True):
    series: dict[str, str]  # each name, with its tone
    bars: list[Bar]
    width: float  # of a bar
    ticks: list[tuple[float, int]]


def stacked(series: dict[str, str], columns: Sequence[Column], *, fill: bool = False) -> Chart:
    step = _round_up(max((sum(column.amounts) for column in columns), default=0) / _STEPS)
    slots = len(columns) if fill else max(len(columns), _FEWEST_SLOTS)
    slot, every = 100 / slots, -(-slots // _MOST_LABELS)
    bars: list[Bar] = []
    for at, column in enumerate(columns):
        top, parts = 100.0, []
        for amount in column.amounts:
            height = 100 * amount / (step * _STEPS)
            top -= height
            parts.append((round(top, 2), round(height, 2)))
        labelled = at % every == min(every, len(columns)) // 2
        labelled &= not any(bar.labelled and bar.column.label == column.label for bar in bars)
        bars.append(Bar(column, round(slot * (at + 0.16), 2), labelled, parts))
    ticks = [(100 - 100 * n / _STEPS, step * n) for n in range(_STEPS + 1)]
    return Chart(series, bars, round(slot * 0.68, 2), ticks)


def _round_up(least: float) -> int:
    scale: int = 10 ** (len(str(int(least))) - 1)
    return next(n * scale for n in (1, 2, 3, 4, 5, 6, 8, 10) if n * scale >= least)
