/* Appends records to a scene. Once memory has run out every call does nothing, so a scene's code
 * needs no checks of its own. */
#ifndef B3SOLVER_BENCH_BUILDER_H
#define B3SOLVER_BENCH_BUILDER_H

#include "random.h"
#include "scenes.h"
#include "vector.h"

/* The overlap of resting bodies: Bullet3's slop, at which neither solver pushes them apart. */
#define SCENE_DEPTH 0.005

typedef struct b3solver_scene_builder {
    b3solver_scene *scene;
    uint64_t random;
    bool out_of_memory;
    uint32_t body_capacity, frame_capacity, velocity_capacity;
    uint32_t contact_capacity, joint_capacity, row_capacity, typed_joint_capacity;
} scene_builder;

typedef struct scene_solid {
    vector position;
    double mass;          /* 0 for a fixed body */
    vector gyration;      /* principal inertia per unit of mass, m^2 */
    float orientation[4]; /* all zero for none */
    vector linear, angular;
} scene_solid;

static inline scene_solid box_solid(vector position, vector sides, double mass)
{
    vector squares = vec(sides.x * sides.x, sides.y * sides.y, sides.z * sides.z);
    vector sums = vec(squares.y + squares.z, squares.x + squares.z, squares.x + squares.y);
    return (scene_solid){.position = position, .mass = mass, .gyration = vec_scale(sums, 1.0 / 12)};
}

static inline scene_solid cube_solid(vector position, double side, double mass)
{
    return box_solid(position, vec(side, side, side), mass);
}

/* Each component between -limit and limit. */
static inline vector draw_vector(scene_builder *builder, double limit)
{
    double x = draw_between(&builder->random, -limit, limit);
    double y = draw_between(&builder->random, -limit, limit);
    return vec(x, y, draw_between(&builder->random, -limit, limit));
}

/* A body with its position before rounding, from which anchors are measured. */
typedef struct scene_body {
    uint32_t index;
    vector position;
} scene_body;

scene_body b3solver_scene_add_body(scene_builder *builder, scene_solid solid);

/* A fixed body at the origin, whose surface is y = 0. Also turns gravity on. */
scene_body b3solver_scene_add_ground(scene_builder *builder);

/* A manifold of one point. The normal is from B to A. */
void b3solver_scene_add_point(scene_builder *builder, scene_body a, scene_body b, vector point,
                              vector normal, double separation);

/* A manifold of the four corners of a rectangle that faces along `axis`, with A on the positive
 * side. Its sides are those of `sides` along the other two axes. */
void b3solver_scene_add_patch(scene_builder *builder, scene_body a, scene_body b, vector centre,
                              unsigned axis, vector sides, double separation);

void b3solver_scene_add_joint(scene_builder *builder, scene_body a, scene_body b,
                              const b3solver_row *rows, uint32_t row_count);

void b3solver_scene_add_typed_joint(scene_builder *builder, b3solver_typed_joint joint);

/* Zeroed memory for the caller to free, or NULL with out_of_memory set. */
void *b3solver_scene_scratch(scene_builder *builder, size_t count, size_t item_bytes);

void b3solver_scene_build_bricks(scene_builder *builder, uint32_t size);
void b3solver_scene_build_grains(scene_builder *builder, uint32_t size);
void b3solver_scene_build_rocks(scene_builder *builder, uint32_t size);
void b3solver_scene_build_mixed(scene_builder *builder, uint32_t size);
void b3solver_scene_build_far(scene_builder *builder, uint32_t size);
void b3solver_scene_build_equal(scene_builder *builder, uint32_t size);
void b3solver_scene_build_tray(scene_builder *builder, uint32_t size);
void b3solver_scene_build_stacks(scene_builder *builder, uint32_t size);
void b3solver_scene_build_worlds(scene_builder *builder, uint32_t size);
void b3solver_scene_build_apart(scene_builder *builder, uint32_t size);
void b3solver_scene_build_stiff(scene_builder *builder, uint32_t size);
void b3solver_scene_build_hub(scene_builder *builder, uint32_t size);
void b3solver_scene_build_typed_hub(scene_builder *builder, uint32_t size);
void b3solver_scene_build_balls(scene_builder *builder, uint32_t size);
void b3solver_scene_build_sheet(scene_builder *builder, uint32_t size);
void b3solver_scene_build_chain(scene_builder *builder, uint32_t size);
void b3solver_scene_build_jointed(scene_builder *builder, uint32_t size);
void b3solver_scene_build_pile(scene_builder *builder, uint32_t size);
void b3solver_scene_build_cloud(scene_builder *builder, uint32_t size);
void b3solver_scene_build_chains(scene_builder *builder, uint32_t size);
void b3solver_scene_build_ragdolls(scene_builder *builder, uint32_t size);
void b3solver_scene_build_robots(scene_builder *builder, uint32_t size);
void b3solver_scene_build_walkers(scene_builder *builder, uint32_t size);

#endif
