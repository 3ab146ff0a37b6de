"""The geometry of a stacked bar chart, in per cent, so that the chart fits any width."""

from collections.abc import Sequence

from msgspec import Struct

_GRID_STEPS = 4
_MAX_LABELS = 4
_MIN_SLOTS = 12  # so that a few bars do not fill the whole width


class Column(Struct, frozen=True):
    """The data of one bar."""

    label: str
    amounts: tuple[int, ...]  # one for each series, from the bottom up


class Bar(Struct, frozen=True):
    """Where one column is drawn."""

    column: Column
    x: float
    labelled: bool
    segments: list[tuple[float, float]]  # the top and the height of each series' segment


class Chart(Struct, frozen=True):
    """Everything that the `bar_chart` macro needs to draw a chart."""

    series: dict[str, str]  # each series' name, with the CSS class that colours it
    bars: list[Bar]
    bar_width: float
    ticks: list[tuple[float, int]]  # the y and the amount of each grid line


def stacked_bar_chart(
    series: dict[str, str], columns: Sequence[Column], *, fill: bool = False
) -> Chart:
    """Lay out one bar for each column. With `fill`, even a few bars span the whole width."""
    step = _round_up(max((sum(column.amounts) for column in columns), default=0) / _GRID_STEPS)
    slots = len(columns) if fill else max(len(columns), _MIN_SLOTS)
    slot_width, label_every = 100 / slots, -(-slots // _MAX_LABELS)
    bars: list[Bar] = []
    for position, column in enumerate(columns):
        top, segments = 100.0, []
        for amount in column.amounts:
            height = 100 * amount / (step * _GRID_STEPS)
            top -= height
            segments.append((round(top, 2), round(height, 2)))
        labelled = position % label_every == min(label_every, len(columns)) // 2
        labelled &= not any(bar.labelled and bar.column.label == column.label for bar in bars)
        bars.append(Bar(column, round(slot_width * (position + 0.16), 2), labelled, segments))
    ticks = [(100 - 100 * n / _GRID_STEPS, step * n) for n in range(_GRID_STEPS + 1)]
    return Chart(series, bars, round(slot_width * 0.68, 2), ticks)


def _round_up(minimum: float) -> int:
    """The smallest round number, such as 40 or 600, that is at least `minimum`."""
    scale: int = 10 ** (len(str(int(minimum))) - 1)
    return next(n * scale for n in (1, 2, 3, 4, 5, 6, 8, 10) if n * scale >= minimum)
