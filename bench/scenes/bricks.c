/* Layers of cubes, each layer shifted by half a pitch against the one below. */
#include "builder.h"

#define LAYERS 10u
#define PITCH_PER_SIDE 1.05
#define BRICK_SIDE 2.0 /* of mass 1; other sizes have the same density */
#define GRAIN_SIDE 0.01
#define ROCK_SIDE 50.0
#define FAR_AWAY 1e6
#define HEAP_WIDTH 8u

typedef struct brickwork {
    uint32_t columns, rows, layers; /* along x, z and y */
    double side;
    scene_body support;
    vector base;         /* the middle of the underside */
    uint32_t first_body; /* set by lay() */
} brickwork;

static scene_body brick_at(const brickwork *work, uint32_t layer, uint32_t row, uint32_t column)
{
    double pitch = work->side * PITCH_PER_SIDE, shift = layer % 2 * 0.5;
    vector offset = vec((column + shift - (work->columns - 1) * 0.5) * pitch,
                        (layer + 0.5) * work->side, (row + shift - (work->rows - 1) * 0.5) * pitch);
    uint32_t index = work->first_body + (layer * work->rows + row) * work->columns + column;
    return (scene_body){index, vec_add(work->base, offset)};
}

/* `offset` is from the brick to the one that bears it, or zero on a wide support. */
static void rest_on(scene_builder *builder, double side, scene_body brick, scene_body below,
                    vector offset)
{
    vector centre = vec_add(brick.position, vec(offset.x / 2, -side / 2, offset.z / 2));
    vector overlap = vec(side - fabs(offset.x), 0, side - fabs(offset.z));
    double depth = SCENE_DEPTH * fmin(1.0, side / BRICK_SIDE);
    b3solver_scene_add_patch(builder, brick, below, centre, 1, overlap, -depth);
}

static void lay_brick(scene_builder *builder, const brickwork *work, uint32_t layer, uint32_t row,
                      uint32_t column)
{
    double scale = work->side / BRICK_SIDE;
    scene_body brick = brick_at(work, layer, row, column);
    b3solver_scene_add_body(builder, cube_solid(brick.position, work->side, scale * scale * scale));
    if (layer == 0) {
        rest_on(builder, work->side, brick, work->support, vec(0, 0, 0));
        return;
    }
    for (uint32_t corner = 0; corner < 4; corner++) {
        /* An index before the first wraps around to one past the last. */
        uint32_t back = layer % 2 == 0;
        uint32_t below_row = row + corner / 2 - back, below_column = column + corner % 2 - back;
        if (below_row < work->rows && below_column < work->columns) {
            scene_body below = brick_at(work, layer - 1, below_row, below_column);
            rest_on(builder, work->side, brick, below, vec_sub(below.position, brick.position));
        }
    }
}

static void lay(scene_builder *builder, brickwork *work)
{
    work->first_body = builder->scene->body_count;
    for (uint32_t layer = 0; layer < work->layers; layer++) {
        for (uint32_t row = 0; row < work->rows; row++) {
            for (uint32_t column = 0; column < work->columns; column++) {
                lay_brick(builder, work, layer, row, column);
            }
        }
    }
}

static brickwork lay_on_ground(scene_builder *builder, uint32_t size, uint32_t layers, double side)
{
    brickwork work = {.columns = size, .rows = size, .layers = layers, .side = side};
    work.support = b3solver_scene_add_ground(builder);
    lay(builder, &work);
    return work;
}

void b3solver_scene_build_bricks(scene_builder *builder, uint32_t size)
{
    lay_on_ground(builder, size, LAYERS, BRICK_SIDE);
}

void b3solver_scene_build_grains(scene_builder *builder, uint32_t size)
{
    lay_on_ground(builder, size, LAYERS, GRAIN_SIDE);
}

void b3solver_scene_build_rocks(scene_builder *builder, uint32_t size)
{
    lay_on_ground(builder, size, LAYERS, ROCK_SIDE);
}

/* As many grains as rocks, in heaps that stand on the top rocks. */
void b3solver_scene_build_mixed(scene_builder *builder, uint32_t size)
{
    brickwork rocks = lay_on_ground(builder, size, LAYERS / 2, ROCK_SIDE);
    for (uint32_t row = 0; row < size; row += HEAP_WIDTH) {
        for (uint32_t column = 0; column < size; column += HEAP_WIDTH) {
            brickwork heap = {.layers = LAYERS / 2, .side = GRAIN_SIDE};
            heap.columns = size - column < HEAP_WIDTH ? size - column : HEAP_WIDTH;
            heap.rows = size - row < HEAP_WIDTH ? size - row : HEAP_WIDTH;
            heap.support = brick_at(&rocks, rocks.layers - 1, row, column);
            heap.base = vec_add(heap.support.position, vec(0, ROCK_SIDE / 2, 0));
            lay(builder, &heap);
        }
    }
}

/* Moves the positions alone, so that the anchors stay those of the bricks. */
static void displace_bricks(scene_builder *builder, uint32_t size, double scale, double offset)
{
    b3solver_scene_build_bricks(builder, size);
    for (uint32_t i = 0; i < builder->scene->body_count; i++) {
        float *position = builder->scene->bodies[i].position;
        vector scaled = vec_scale(vec_load(position), scale);
        vec_store(position, vec_add(scaled, vec(offset, offset, offset)));
    }
}

void b3solver_scene_build_far(scene_builder *builder, uint32_t size)
{
    displace_bricks(builder, size, 1.0, FAR_AWAY);
}

void b3solver_scene_build_equal(scene_builder *builder, uint32_t size)
{
    displace_bricks(builder, size, 0.0, 0.0);
}

void b3solver_scene_build_tray(scene_builder *builder, uint32_t size)
{
    double width = size * BRICK_SIDE * PITCH_PER_SIDE;
    vector sides = vec(width, BRICK_SIDE, width);
    scene_body ground = b3solver_scene_add_ground(builder);
    scene_solid slab = box_solid(vec(0, sides.y / 2, 0), sides, (double)size * size);
    brickwork load = {.columns = size, .rows = size, .layers = 1, .side = BRICK_SIDE};
    load.support = b3solver_scene_add_body(builder, slab);
    load.base = vec(0, sides.y, 0);
    b3solver_scene_add_patch(builder, load.support, ground, vec(0, 0, 0), 1, sides, -SCENE_DEPTH);
    lay(builder, &load);
}
