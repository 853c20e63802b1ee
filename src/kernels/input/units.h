/* What the schedule needs of the caller's manifolds and joints, one at a time: their bodies, where
 * they touch, and an order of their contents. Values are not checked yet. */
#ifndef B3SOLVER_INPUT_UNITS_H
#define B3SOLVER_INPUT_UNITS_H

#include "input/bodies.h"
#include "input/joints.h"
#include "input/typed_joints.h"

typedef struct unit_ends {
    u32 a, b; /* as the caller wrote them */
    u32 cause;
    bool empty;
} unit_ends;

/* More than 4 if it is not valid. */
MATH u32 point_count_of(GLOBAL const u32 *manifold, u32 format)
{
    u32 word = load_word(manifold, layout_of(format).normal + 3);
    if (format == FORMAT_NATIVE)
        return word;
    float count = bits_float(word);
    return count >= 0.0f && count <= 4.0f && count == (float)(i32)count ? (u32)count : NONE;
}

MATH unit_ends manifold_ends(const caller_view *caller, u32 index)
{
    GLOBAL const u32 *words = manifold_words(caller, index);
    u32 count = point_count_of(words, caller->format), at = layout_of(caller->format).bodies;
    unit_ends ends = {load_word(words, at), load_word(words, at + 1),
                      count > 4 ? CAUSE_POINT_COUNT : 0, count == 0};
    return ends;
}

MATH unit_ends joint_ends(const caller_view *caller, u32 index, u32 row_count)
{
    fquad joint = load_quad(caller->joints, index);
    row_range rows = joint_rows(caller, index);
    bool fits = rows.count <= MAX_JOINT_ROWS && rows.first <= row_count &&
                rows.count <= row_count - rows.first;
    unit_ends ends = {float_bits(joint.x), float_bits(joint.y), fits ? 0 : CAUSE_ROW_RANGE,
                      rows.count == 0};
    return ends;
}

MATH unit_ends typed_joint_ends(const caller_view *caller, u32 index)
{
    GLOBAL const u32 *words = typed_joint_words(caller, index);
    unit_ends ends = {load_word(words, 0), load_word(words, 1), 0, false};
    return ends;
}

MATH unit_ends ends_of_unit(const caller_view *caller, unit_name name, u32 row_count)
{
    return name.kind == UNIT_JOINT         ? joint_ends(caller, name.index, row_count)
           : name.kind == UNIT_TYPED_JOINT ? typed_joint_ends(caller, name.index)
                                           : manifold_ends(caller, name.index);
}

/* A manifold whose point count is valid. */
typedef struct manifold_source {
    GLOBAL const u32 *words;
    u32 format, count;
    vec3 normal;
    vec3 position_a, position_b; /* of the bodies */
} manifold_source;

MATH manifold_source source_of(const caller_view *caller, u32 index, vec3 position_a,
                               vec3 position_b)
{
    GLOBAL const u32 *words = manifold_words(caller, index);
    manifold_source source = {words,
                              caller->format,
                              point_count_of(words, caller->format),
                              quad_xyz(load_quad(words, layout_of(caller->format).normal / 4)),
                              position_a,
                              position_b};
    return source;
}

typedef struct manifold_point {
    vec3 anchor_a, anchor_b;
    float separation;
} manifold_point;

MATH manifold_point read_point(const manifold_source *source, u32 i)
{
    manifold_layout at = layout_of(source->format);
    u32 first = (at.points + i * at.point_words) / 4;
    fquad place = load_quad(source->words, first);
    manifold_point point = {vec3_sub(quad_xyz(place), source->position_a),
                            vec3_sub(quad_xyz(place), source->position_b), place.w};
    if (source->format == FORMAT_NATIVE) {
        point.anchor_a = quad_xyz(place);
        point.anchor_b = quad_xyz(load_quad(source->words, first + 1));
    }
    return point;
}

MATH u32 mixed_with_children(const caller_view *caller, u32 hash, u32 index)
{
    GLOBAL const u32 *children = manifold_words(caller, index) + layout_of(caller->format).children;
    return mixed(mixed(hash, load_word(children, 0)), load_word(children, 1));
}

/* Folds in enough of a manifold to tell it from most others between the same bodies. */
MATH u32 mixed_with_contents(const caller_view *caller, u32 hash, u32 index)
{
    fquad point = load_quad(manifold_words(caller, index), layout_of(caller->format).points / 4);
    hash = mixed_with_children(caller, hash, index);
    return mixed(mixed(mixed(hash, float_bits(point.x)), float_bits(point.y)), float_bits(point.z));
}

MATH int compare_words(GLOBAL const u32 *x, GLOBAL const u32 *y, u32 first, u32 count)
{
    for (u32 i = first; i < first + count; i++) {
        u32 of_x = load_word(x, i);
        u32 of_y = load_word(y, i);
        if (of_x != of_y)
            return of_x < of_y ? -1 : 1;
    }
    return 0;
}

/* By children; normal, count and materials; the points in use; any surface and material; the
 * bodies. */
OUTLINED int compare_manifold_words(u32 format, GLOBAL const u32 *contacts,
                                    GLOBAL const u32 *surfaces, GLOBAL const u32 *materials,
                                    size_t first, size_t second)
{
    manifold_layout at = layout_of(format);
    GLOBAL const u32 *x = contacts + first * at.words, *y = contacts + second * at.words;
    int order = compare_words(x, y, at.children, 2);
    if (order == 0)
        order = compare_words(x, y, at.normal, at.normal_words);
    for (u32 i = 0; order == 0 && i < point_count_of(x, format); i++)
        order = compare_words(x, y, at.points + i * at.point_words, at.used_point_words);
    if (order == 0 && surfaces)
        order = compare_words(surfaces + first * 4 * NATIVE_SURFACE_QUADS,
                              surfaces + second * 4 * NATIVE_SURFACE_QUADS, 0, SURFACE_USED_WORDS);
    if (order == 0 && materials)
        order =
            compare_words(materials + first * 4 * NATIVE_MATERIAL_QUADS,
                          materials + second * 4 * NATIVE_MATERIAL_QUADS, 0, MATERIAL_USED_WORDS);
    return order != 0 ? order : compare_words(x, y, at.bodies, 2);
}

/* 0 means that the two are the same in every field that is used. */
MATH int compare_manifolds(const caller_view *caller, u32 x, u32 y)
{
    return compare_manifold_words(caller->format, manifold_words(caller, 0), caller->surfaces,
                                  caller->materials, x, y);
}

#endif
