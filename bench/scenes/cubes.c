/* Unit cubes of mass 1, face to face. */
#include "builder.h"

#define STACK_HEIGHT 5u
#define STACK_PITCH 3.0
#define WORLD_HEIGHT 20u
#define STIFF_LOAD 10000.0 /* kg */
#define TREMOR 0.01        /* m/s; makes stacks at the same coordinates differ */

static scene_body add_cube(scene_builder *builder, vector position, double max_speed)
{
    scene_solid cube = cube_solid(position, 1.0, 1.0);
    if (max_speed > 0.0) {
        cube.linear = draw_vector(builder, max_speed);
    }
    return b3solver_scene_add_body(builder, cube);
}

/* `other` touches the cube's face on the negative side of `axis`. */
static void touch(scene_builder *builder, scene_body cube, scene_body other, unsigned axis)
{
    vector face = vec_sub(cube.position, vec_scale(vec_axis(axis), 0.5));
    b3solver_scene_add_patch(builder, cube, other, face, axis, vec(1, 1, 1), -SCENE_DEPTH);
}

static void add_column(scene_builder *builder, scene_body support, vector base, unsigned axis,
                       uint32_t count, double max_speed)
{
    for (uint32_t i = 0; i < count; i++) {
        vector position = vec_add(base, vec_scale(vec_axis(axis), i + 0.5));
        scene_body cube = add_cube(builder, position, max_speed);
        touch(builder, cube, support, axis);
        support = cube;
    }
}

static vector stack_base(uint32_t index, uint32_t count)
{
    uint32_t width = (uint32_t)ceil(sqrt(count)), row = index / width, column = index % width;
    return vec(column * STACK_PITCH, 0, row * STACK_PITCH);
}

static scene_body add_stacks(scene_builder *builder, uint32_t count)
{
    scene_body ground = b3solver_scene_add_ground(builder);
    for (uint32_t i = 0; i < count; i++) {
        add_column(builder, ground, stack_base(i, count), 1, STACK_HEIGHT, 0.0);
    }
    return ground;
}

void b3solver_scene_build_stacks(scene_builder *builder, uint32_t size)
{
    add_stacks(builder, size);
}

void b3solver_scene_build_stiff(scene_builder *builder, uint32_t size)
{
    scene_body ground = add_stacks(builder, size);
    scene_body light = add_cube(builder, vec(-STACK_PITCH, 0.5, 0), 0.0);
    scene_solid load = cube_solid(vec(-STACK_PITCH, 1.5, 0), 1.0, STIFF_LOAD);
    touch(builder, light, ground, 1);
    touch(builder, b3solver_scene_add_body(builder, load), light, 1);
}

void b3solver_scene_build_apart(scene_builder *builder, uint32_t size)
{
    for (uint32_t world = 0; world < size; world++) {
        scene_body ground = b3solver_scene_add_ground(builder);
        add_column(builder, ground, stack_base(world, size), 1, WORLD_HEIGHT, TREMOR);
    }
}

void b3solver_scene_build_worlds(scene_builder *builder, uint32_t size)
{
    for (uint32_t world = 0; world < size; world++) {
        scene_body ground = b3solver_scene_add_ground(builder);
        add_column(builder, ground, vec(0, 0, 0), 1, WORLD_HEIGHT, TREMOR);
    }
    b3solver_scene *scene = builder->scene;
    scene->world_ids = b3solver_scene_scratch(builder, scene->body_count, sizeof(uint32_t));
    for (uint32_t i = 0; scene->world_ids != NULL && i < scene->body_count; i++) {
        scene->world_ids[i] = i / (WORLD_HEIGHT + 1);
    }
}

void b3solver_scene_build_chain(scene_builder *builder, uint32_t size)
{
    scene_body wall = b3solver_scene_add_body(builder, (scene_solid){0});
    add_column(builder, wall, vec(0, 0, 0), 0, size, 0.1);
}

void b3solver_scene_build_sheet(scene_builder *builder, uint32_t size)
{
    scene_body ground = b3solver_scene_add_ground(builder);
    for (uint32_t row = 0; row < size; row++) {
        for (uint32_t column = 0; column < size; column++) {
            scene_body cube = add_cube(builder, vec(column, 0.5, row), 0.1);
            touch(builder, cube, ground, 1);
            if (column > 0) {
                touch(builder, cube, (scene_body){cube.index - 1, vec(column - 1, 0.5, row)}, 0);
            }
            if (row > 0) {
                touch(builder, cube, (scene_body){cube.index - size, vec(column, 0.5, row - 1)}, 2);
            }
        }
    }
}
