#!/usr/bin/env python3
"""Turns the files that bench/suite writes into Markdown tables and an SVG chart."""

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Column = tuple[str, Callable[[Record], str]]

WIDTH, PLOT_LEFT, PLOT_RIGHT, ROW_HEIGHT = 760, 235, 635, 28
OUR_COLOUR, THEIR_COLOUR, GRID_COLOUR = "#0b62c4", "#77808a", "#e1e4e8"


def read_records(paths: Iterable[Path]) -> dict[str, list[Record]]:
    """The records of each device."""
    devices: dict[str, list[Record]] = {}
    for path in paths:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                record = json.loads(line)
                devices.setdefault(record["device"], []).append(record)
            except (ValueError, KeyError, TypeError):
                raise ValueError(f"{path}:{number}: not a line of the bench's JSON") from None
    return devices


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


SCENE: list[Column] = [("scene", title), ("manifolds", lambda r: f"{r['manifolds']:,}")]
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
    """Each scene's time a manifold is set against that of the bricks nearest to it in size."""
    solves = select(records, kind="solve", api="bullet3")
    bricks = select(solves, scene="bricks")

    def against_bricks(record: Record) -> str:
        if record["scene"] == "bricks" or not bricks:
            return "-"
        nearest = min(bricks, key=lambda b: abs(math.log(b["manifolds"] / record["manifolds"])))
        return figure(nearest["manifolds_per_second"] / record["manifolds_per_second"]) + "x"

    columns: list[Column] = [
        number("ms", "median_ms"),
        ("ns a manifold", lambda r: figure(1e9 / r["manifolds_per_second"])),
        ("against bricks", against_bricks),
        ("launches", lambda r: str(r["launches"])),
        number("bytes a manifold", "bytes_per_manifold"),
    ]
    rows = sorted(bricks, key=lambda r: int(r["size"])) + [r for r in solves if r not in bricks]
    return table("Bullet3 entry point, by scene", SCENE + columns, rows)


def memory_of(record: Record) -> str:
    room = f", {record['capacity']}x room" if "capacity" in record else ""
    return f"{record['memory']}{room}"


def native_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        ("bodies", lambda r: f"{r['bodies']:,}"),
        ("memory", memory_of),
        ("substeps", lambda r: str(r["most_substeps"])),
        number("ms", "median_ms"),
        number("in the call, ms", "call_ms"),
        number("cores used", "cores_used"),
        number("bytes a manifold", "bytes_per_manifold"),
        ("create and first solve, ms", lambda r: figure(r["create_ms"] + r["first_solve_ms"])),
    ]
    rows = [r for r in select(records, kind="solve", api="native") if "joint_gap" not in r]
    return table("Native API", SCENE + columns, rows)


def machine_table(records: Sequence[Record]) -> str:
    columns: list[Column] = [
        ("scene", title),
        ("joints", lambda r: f"{r['joints']:,}"),
        ("substeps", lambda r: str(r["most_substeps"])),
        number("ms", "median_ms"),
        ("widest gap, mm", lambda r: figure(1e3 * r["joint_gap"])),
    ]
    return table("Typed joints", columns, [r for r in records if "joint_gap" in r])


def stage_table(records: Sequence[Record]) -> str:
    """Of the bricks nearest to a million manifolds."""
    bricks = select(records, kind="solve", api="bullet3", scene="bricks")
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


def markdown(devices: dict[str, list[Record]]) -> str:
    makers = [comparison_table, scene_table, native_table, machine_table]
    makers += [stage_table, primitive_tables]
    return "".join(
        f"## {device}, driver {records[0]['driver']}\n\n" + "".join(m(records) for m in makers)
        for device, records in devices.items()
    )


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{colour}"/>'


def chart_row(record: Record, y: float, place: Callable[[float], float]) -> list[str]:
    ours, theirs = solver_ms(record, "b3solver"), solver_ms(record, "bullet3")
    left, right = sorted([(ours, OUR_COLOUR), (theirs, THEIR_COLOUR)])
    return [
        text(16, y + 4, title(record)),
        text(PLOT_LEFT - 55, y + 4, f"{record['manifolds']:,}", "end"),
        line(place(ours), y, place(theirs), y, THEIR_COLOUR),
        dot(place(theirs), y, THEIR_COLOUR),
        dot(place(ours), y, OUR_COLOUR),
        text(place(left[0]) - 9, y + 4, figure(left[0]), "end", f'fill="{left[1]}"'),
        text(place(right[0]) + 9, y + 4, figure(right[0]), "start", f'fill="{right[1]}"'),
        text(WIDTH - 16, y + 4, f"{record['speedup']:.1f}x", "end", 'font-weight="bold"'),
    ]


def chart_panel(device: str, rows: Sequence[Record], top: float) -> tuple[list[str], float]:
    """One device's scenes on a logarithmic axis, and where the next panel may begin."""
    times = [solver["median_ms"] for row in rows for solver in row["solvers"]]
    low = math.floor(math.log10(min(times)))
    high = max(math.ceil(math.log10(max(times))), low + 1)

    def place(ms: float) -> float:
        return PLOT_LEFT + (math.log10(ms) - low) / (high - low) * (PLOT_RIGHT - PLOT_LEFT)

    bottom = top + 34 + len(rows) * ROW_HEIGHT
    quiet = f'fill="{THEIR_COLOUR}"'
    parts = [
        text(16, top, device, style='font-weight="bold"'),
        text(PLOT_LEFT - 55, top + 22, "manifolds", "end", quiet),
        text(WIDTH - 16, top + 22, "speed-up", "end", quiet),
    ]
    for ms in (10.0**power for power in range(low, high + 1)):
        parts.append(line(place(ms), top + 30, place(ms), bottom, GRID_COLOUR))
        parts.append(text(place(ms), top + 22, f"{ms:g} ms", "middle", quiet))
    for index, row in enumerate(rows):
        parts += chart_row(row, top + 46 + index * ROW_HEIGHT, place)
    return parts, bottom + 30


def chart(devices: dict[str, list[Record]]) -> str:
    panels = {device: rows for device in devices if (rows := comparisons(devices[device]))}
    if not panels:
        raise ValueError("the chart needs records from b3solver-compare")
    parts = [text(16, 28, "One solve: all stages, 4 iterations", style='font-size="16"')]
    legend = [(WIDTH - 180, "b3solver", OUR_COLOUR), (WIDTH - 75, "Bullet3", THEIR_COLOUR)]
    for x, name, colour in legend:
        parts += [dot(x, 24, colour), text(x + 11, 28, name)]
    top = 62.0
    for device, rows in panels.items():
        panel, top = chart_panel(device, rows, top)
        parts += panel
    size = f'width="{WIDTH}" height="{top - 16:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {top - 16:.0f}" '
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
