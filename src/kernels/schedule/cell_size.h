/* Chooses the cell size from the distances between a sample of touching bodies. The sample depends
 * on the pairs alone, not on their order. Sizes go in quarter octaves, so they rarely change. */
#ifndef B3SOLVER_SCHEDULE_CELL_SIZE_H
#define B3SOLVER_SCHEDULE_CELL_SIZE_H

#include "work/view.h"

#define SIZE_BIN_SHIFT 21
#define BINS_PER_OCTAVE 4
#define SIZE_SAMPLES 1024 /* pairs: this many to twice as many */

/* 0 if it is to be chosen. */
MATH float given_cell_size(const solve_view *view)
{
    float given = view->setup->cell_size;
    return given == 0.0f && counts_of(view).units <= ONE_CELL_UNITS ? ONE_CELL_SIZE : given;
}

MATH float largest_component(vec3 v)
{
    return greater(ABS(v.x), greater(ABS(v.y), ABS(v.z)));
}

/* The shorter of a manifold's first two anchors. */
MATH float shorter_anchor(const solve_view *view, u32 index, vec3 position_a, vec3 position_b)
{
    manifold_source source = source_of(&view->caller, index, position_a, position_b);
    manifold_point point = read_point(&source, 0);
    return lesser(largest_component(point.anchor_a), largest_component(point.anchor_b));
}

MATH void sample_size(const solve_view *view, u32 unit, unit_links links)
{
    u32 one_in = 0x80000000u >> LEADING_ZEROS(counts_of(view).units / SIZE_SAMPLES | 1);
    if (given_cell_size(view) > 0.0f || !is_owned(links.a | links.b) ||
        (mixed(mixed(0, links.a), links.b) & (one_in - 1)) != 0)
        return;
    vec3 a = body_position(&view->caller, links.a);
    vec3 b = body_position(&view->caller, links.b);
    float size = largest_component(vec3_sub(a, b));
    /* A small body on a huge one says little about how large cells should be. */
    unit_name name = name_of(view, unit);
    float reach = name.kind == UNIT_CONTACT ? 4.0f * shorter_anchor(view, name.index, a, b) : 0.0f;
    if (reach > 0.0f && reach < size)
        size = reach;
    if (!(size > 0x1p-100f && size < 0x1p100f))
        return;
    u32 bin = float_bits(size) >> SIZE_BIN_SHIFT;
    if (shared_add(POOL(view, u32, size_bins) + bin, 1) == 0) {
        shared_max(&STATUS(view)->size_bin_high, bin);
        shared_max(&STATUS(view)->size_bin_low_complement, ~bin);
    }
}

/* Four times the size that nine pairs in ten stay under, so that they are sure to find a grid. That
 * size is held to twice the median, or a few large bodies would overfill the cells of the rest. */
MATH float chosen_cell_size(const solve_view *view)
{
    if (given_cell_size(view) > 0.0f)
        return given_cell_size(view);
    GLOBAL const u32 *bins = POOL(view, u32, size_bins);
    u32 high = STATUS(view)->size_bin_high;
    u32 low = ~STATUS(view)->size_bin_low_complement;
    if (low > high)
        return 1.0f;
    u32 total = 0;
    for (u32 bin = low; bin <= high; bin++)
        total += bins[bin];
    u32 median = low;
    u32 most = low;
    for (u32 below = bins[low]; 10 * below < 9 * total; below += bins[most]) {
        most++;
        median += 2 * below < total;
    }
    return GRID_COUNT * bits_float((fewer(most, median + BINS_PER_OCTAVE) + 1) << SIZE_BIN_SHIFT);
}

#endif
