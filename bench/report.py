#!/usr/bin/env python3
"""Turns the files that bench/suite writes into Markdown tables and an SVG chart."""

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Column = tuple[str, Callable[[Record], str]]

PANEL_WIDTH, PANEL_HEIGHT, HEADER_HEIGHT = 420, 330, 64
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 64, 400, 44, 280
OUR_COLOUR, QUIET_COLOUR, GRID_COLOUR = "#0b62c4", "#77808a", "#e1e4e8"
LINE_HEIGHT = 14
LEAST_ERROR_MM = 1e-4  # where a logarithmic axis puts an error of 0


def read_records(paths: Iterable[Path]) -> list[list[Record]]:
    """The records of each device of each file, since two machines' hosts have one name."""
    devices: dict[tuple[Path, str], list[Record]] = {}
    for path in paths:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                record = json.loads(line)
                devices.setdefault((path, record["device"]), []).append(record)
            except (ValueError, KeyError, TypeError):
                raise ValueError(f"{path}:{number}: not a line of the bench's JSON") from None
    return list(devices.values())


def select(records: Iterable[Record], **wanted: str) -> list[Record]:
    return [r for r in records if all(r.get(key) == value for key, value in wanted.items())]


def figure(value: float | None) -> str:
    """Three significant digits, with no exponent."""
    if value is None:
        return "-"
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(decimals, 0)}f}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def title(record: Record) -> str:
    return f"{record['scene']} {record['size']:,}"


def solver_ms(record: Record, name: str) -> float:
    return float(select(record["solvers"], name=name)[0]["median_ms"])


def number(heading: str, key: str) -> Column:
    return heading, lambda record: figure(record[key])


def count(heading: str, key: str) -> Column:
    return heading, lambda record: f"{record[key]:,}"


def millimetres(heading: str, key: str) -> Column:
    return heading, lambda r: "-" if r.get(key) is None else figure(1e3 * r[key])


SCENE: list[Column] = [("scene", title), count("manifolds", "manifolds")]
NAME: Column = ("", lambda row: str(row["name"]).replace("_", " "))
SPEEDUP: Column = ("speed-up", lambda r: figure(r["speedup"]) + "x")


def table(caption: str, columns: Sequence[Column], rows: Sequence[Record]) -> str:
    """Nothing, if there are no rows."""
    lines = [[heading for heading, _ in columns], ["---"] + ["---:"] * (len(columns) - 1)]
    lines += [[cell(row) for _, cell in columns] for row in rows]
    body = "".join("| " + " | ".join(line) + " |\n" for line in lines)
    return f"### {caption}\n\n{body}\n" if rows else ""


def comparisons(records: Sequence[Record]) -> list[Record]:
    return sorted(select(records, kind="compare"), key=lambda r: (r["scene"], r["size"]))


def comparison_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        ("Bullet3, ms", lambda r: figure(solver_ms(r, "bullet3"))),
        ("b3solver, ms", lambda r: figure(solver_ms(r, "b3solver"))),
        SPEEDUP,
        number("residual / Bullet3's", "residual_ratio"),
    ]
    return table("Against Bullet3", SCENE + columns, comparisons(records))


def scene_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        number("ms", "median_ms"),
        ("ns a manifold", lambda r: figure(1e9 / r["manifolds_per_second"])),
        count("launches", "launches"),
        number("bytes a manifold", "bytes_per_manifold"),
    ]
    rows = select(records, kind="solve", api="bullet3")
    return table("Bullet3 entry point, by scene", SCENE + columns, rows)


def memory_of(record: Record) -> str:
    room = f", {record['capacity']}x room" if "capacity" in record else ""
    return f"{record['memory']}{room}"


def native_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        count("joints", "joints"),
        count("bodies", "bodies"),
        ("memory", memory_of),
        count("substeps", "most_substeps"),
        number("ms", "median_ms"),
        number("in the call, ms", "call_ms"),
        number("cores used", "cores_used"),
        ("working memory, MB", lambda r: figure(r["memory_bytes"] / 1e6)),
        millimetres("widest gap, mm", "joint_gap"),
    ]
    return table("Native API", SCENE + columns, select(records, kind="solve", api="native"))


def allowed_substeps(record: Record) -> str:
    least, most = record["substeps"], record["max_substeps"]
    return f"{least}" if least == most else f"{least} to {most}"


def moving_records(records: Sequence[Record]) -> list[Record]:
    order = "scene", "size", "substeps", "max_substeps"
    return sorted(select(records, kind="moving"), key=lambda r: [r[key] for key in order])


def moving_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        count("bodies", "bodies"),
        ("substeps allowed", allowed_substeps),
        number("taken", "mean_substeps"),
        number("median, ms", "median_ms"),
        number("worst, ms", "max_ms"),
        millimetres("median sink, mm", "median_sink"),
        millimetres("worst, mm", "max_sink"),
        millimetres("median joint gap, mm", "median_joint_gap"),
        millimetres("worst, mm", "max_joint_gap"),
    ]
    return table("Moving scenes", SCENE + columns, moving_records(records))


def start_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        ("scene", title),
        number("cold create, ms", "cold_create_ms"),
        number("cold first solve, ms", "cold_first_solve_ms"),
        number("warm create, ms", "create_ms"),
        number("warm first solve, ms", "first_solve_ms"),
    ]
    return table("Starting", columns, [r for r in records if "cold_create_ms" in r])


def world_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        number("Bullet, ms", "bullet_ms"),
        number("b3solver, ms", "median_ms"),
        SPEEDUP,
        number("packing, ms", "pack_ms"),
        number("solve, ms", "solve_ms"),
        number("writing back, ms", "write_ms"),
    ]
    return table("In a Bullet world", SCENE + columns, select(records, kind="bullet2"))


def stage_table(records: Sequence[Record]) -> str:
    """Of the bricks nearest to a million manifolds."""
    bricks = select(records, kind="solve", scene="bricks")
    if not bricks:
        return ""
    chosen = min(bricks, key=lambda r: abs(int(r["manifolds"]) - 10**6))
    columns: list[Column] = [
        NAME,
        ("launches", lambda row: str(row["launches"])),
        number("ms", "ms"),
        number("floor, ms", "floor_ms"),
        ("floor's share", lambda row: percent(row["floor_share"])),
    ]
    caption = f"Stages of {title(chosen)}; the device copies {figure(chosen['copy_gb_per_second'])}"
    return table(caption + " GB/s", columns, chosen["stages"])


def primitive_tables(records: Sequence[Record]) -> str:
    columns = [NAME, number("Bullet3, ms", "bullet3_ms"), number("b3solver, ms", "b3solver_ms")]
    return "".join(
        table(f"Sort and scan of {r['size']:,} items", columns + [SPEEDUP], r["primitives"])
        for r in select(records, kind="compare_primitives")
    )


def markdown(devices: Sequence[Sequence[Record]]) -> str:
    makers = [native_table, moving_table, start_table, world_table, comparison_table]
    makers += [scene_table, stage_table, primitive_tables]
    return "".join(
        f"## {records[0]['device']}, driver {records[0]['driver']}\n\n"
        + "".join(make(records) for make in makers)
        for records in devices
    )


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{colour}"/>'


class Axis:
    """Logarithmic, between the nearest of 1, 2, 5, 10 and so on that leave the values some room."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        marks = [step * 10.0**power for power in range(-7, 9) for step in (1, 2, 5)]
        self.low = max(mark for mark in marks if mark < min(values) / 1.1)
        self.high = min(mark for mark in marks if mark > max(values) * 1.1)
        self.start, self.end = start, end
        thinned = marks[::3] if self.high > 500 * self.low else marks
        self.marks = [mark for mark in thinned if self.low <= mark <= self.high]

    def place(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return self.start + share * (self.end - self.start)


def spread(heights: Sequence[float]) -> list[float]:
    """The heights, each raised until it is a line above those below it."""
    raised, room = list(heights), math.inf
    for index in sorted(range(len(heights)), key=lambda index: -heights[index]):
        raised[index] = min(heights[index], room)
        room = raised[index] - LINE_HEIGHT
    return raised


def chart_panel(rows: Sequence[Record]) -> list[str]:
    """One scene on one device: a dot for each setting, with a bar to its worst step."""
    error = "joint_gap" if "median_joint_gap" in rows[0] else "sink"
    errors = [max(1e3 * row[f"median_{error}"], LEAST_ERROR_MM) for row in rows]
    room_for_labels = min(row["median_ms"] for row in rows) / 2.5
    xs = Axis([room_for_labels, *(row["max_ms"] for row in rows)], PLOT_LEFT, PLOT_RIGHT)
    ys = Axis(errors, PLOT_BOTTOM, PLOT_TOP)
    quiet = f'fill="{QUIET_COLOUR}"'
    parts = [
        text(16, 10, f"{title(rows[0])}, {rows[0]['device']}"[:50], style='font-weight="bold"'),
        text(16, 30, f"median {error.replace('_', ' ')}, mm", style=quiet),
        text(PLOT_RIGHT, PLOT_BOTTOM + 34, "ms a step", "end", quiet),
    ]
    for ms in xs.marks:
        parts.append(line(xs.place(ms), PLOT_TOP, xs.place(ms), PLOT_BOTTOM, GRID_COLOUR))
        parts.append(text(xs.place(ms), PLOT_BOTTOM + 17, f"{ms:g}", "middle", quiet))
    for mm in ys.marks:
        parts.append(line(PLOT_LEFT, ys.place(mm), PLOT_RIGHT, ys.place(mm), GRID_COLOUR))
        parts.append(text(PLOT_LEFT - 8, ys.place(mm) + 4, f"{mm:g}", "end", quiet))
    heights = [ys.place(mm) for mm in errors]
    for row, y, label_y in zip(rows, heights, spread(heights)):
        x, worst = xs.place(row["median_ms"]), xs.place(row["max_ms"])
        parts += [line(x, y, worst, y, OUR_COLOUR), line(worst, y - 4, worst, y + 4, OUR_COLOUR)]
        parts += [line(x - 14, label_y, x, y, QUIET_COLOUR), dot(x, y, OUR_COLOUR)]
        parts.append(text(x - 17, label_y + 4, allowed_substeps(row), "end"))
    return parts


def chart(devices: Sequence[Sequence[Record]]) -> str:
    """A panel for each moving scene that was run more than once, two abreast."""
    scenes = [
        list(rows) for records in devices for _, rows in groupby(moving_records(records), title)
    ]
    panels = [chart_panel(rows) for rows in scenes if len(rows) > 1]
    if not panels:
        raise ValueError("the chart needs a moving scene at two or more settings")
    legend = "Dots are median steps and bars end at the worst. Labels are the substeps allowed."
    parts = [
        text(16, 26, "Time against accuracy", style='font-size="16"'),
        text(16, 46, legend, style=f'fill="{QUIET_COLOUR}"'),
    ]
    for index, panel in enumerate(panels):
        x, y = index % 2 * PANEL_WIDTH, HEADER_HEIGHT + index // 2 * PANEL_HEIGHT
        parts += [f'<g transform="translate({x} {y})">', *panel, "</g>"]
    width, height = 2 * PANEL_WIDTH, HEADER_HEIGHT + (len(panels) + 1) // 2 * PANEL_HEIGHT
    size = f'width="{width}" height="{height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">\n'
        f'<rect {size} fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON lines from bench/suite")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also write the chart here")
    arguments = parser.parse_args()
    try:
        devices = read_records(arguments.files)
        if arguments.chart:
            arguments.chart.write_text(chart(devices), encoding="utf-8")
        print(markdown(devices).rstrip())
    except KeyError as error:
        sys.exit(f"error: a record lacks the key {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
