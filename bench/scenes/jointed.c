/* Scenes whose joints are general rows, and the hub in both kinds of joint. */
#include "builder.h"

#define LINKS 10u
#define LINK_PITCH 1.25
#define HINGE_FREEDOM 0.3f /* rad before the limit acts */

static b3solver_row free_row(void)
{
    return (b3solver_row){.lower_impulse = -INFINITY, .upper_impulse = INFINITY};
}

static b3solver_row pivot_row(scene_body a, scene_body b, vector pivot, vector direction)
{
    b3solver_row row = free_row();
    vec_store(row.linear_a, direction);
    vec_store(row.angular_a, vec_cross(vec_sub(pivot, a.position), direction));
    vec_store(row.linear_b, vec_scale(direction, -1));
    vec_store(row.angular_b, vec_cross(direction, vec_sub(pivot, b.position)));
    return row;
}

static b3solver_row turn_row(vector axis)
{
    b3solver_row row = free_row();
    vec_store(row.angular_a, axis);
    vec_store(row.angular_b, vec_scale(axis, -1));
    return row;
}

static void join(scene_builder *builder, scene_body link, scene_body previous, bool hinge)
{
    vector pivot = vec_sub(link.position, vec(LINK_PITCH / 2, 0, 0));
    b3solver_row rows[6];
    for (unsigned axis = 0; axis < 3; axis++) {
        rows[axis] = pivot_row(link, previous, pivot, vec_axis(axis));
        rows[3 + axis] = turn_row(vec_axis(axis));
    }
    rows[5].lower_impulse = 0.0f;
    rows[5].position_error = HINGE_FREEDOM;
    b3solver_scene_add_joint(builder, link, previous, rows, hinge ? 6 : 3);
}

static scene_body add_resting_cube(scene_builder *builder, vector base, const scene_body *support)
{
    scene_solid solid = cube_solid(vec_add(base, vec(0, 0.5, 0)), 1.0, 1.0);
    scene_body cube = b3solver_scene_add_body(builder, solid);
    if (support != NULL) {
        b3solver_scene_add_patch(builder, cube, *support, base, 1, vec(1, 1, 1), -SCENE_DEPTH);
    }
    return cube;
}

/* Short bridges. The links are joined by ball joints and limited hinges in turn; the first is tied
 * to the ground, every other one rests on it, and the rest hang between. Each carries a crate. */
void b3solver_scene_build_jointed(scene_builder *builder, uint32_t size)
{
    scene_body ground = b3solver_scene_add_ground(builder);
    uint32_t width = (uint32_t)ceil(sqrt(size));
    for (uint32_t bridge = 0; bridge < size; bridge++) {
        uint32_t row = bridge / width, column = bridge % width;
        scene_body previous = ground;
        for (uint32_t i = 0; i < LINKS; i++) {
            bool rests = i % 2 == 1;
            vector base = vec((column * (LINKS + 1) + i) * LINK_PITCH, 0, row * 2.0);
            scene_body link = add_resting_cube(builder, base, rests ? &ground : NULL);
            join(builder, link, previous, rests);
            add_resting_cube(builder, vec_add(base, vec(0, 1, 0)), &link);
            previous = link;
        }
    }
}

static void hang(scene_builder *builder, scene_body body, scene_body from, vector pivot, bool typed)
{
    if (typed) {
        b3solver_frame on_from = {.rotation = {0, 0, 0, 1}}, on_body = on_from;
        vec_store(on_from.position, vec_sub(pivot, from.position));
        vec_store(on_body.position, vec_sub(pivot, body.position));
        b3solver_scene_add_typed_joint(
            builder, b3solver_ball_joint(from.index, on_from, body.index, on_body));
        return;
    }
    b3solver_row rows[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        rows[axis] = pivot_row(body, from, pivot, vec_axis(axis));
    }
    b3solver_scene_add_joint(builder, body, from, rows, 3);
}

/* The slab weighs as much as its cubes together, and hangs from the world. */
static void add_hub(scene_builder *builder, uint32_t count, bool typed)
{
    scene_body ground = b3solver_scene_add_ground(builder);
    uint32_t width = (uint32_t)ceil(sqrt(count));
    double side = 2.0 * width;
    scene_body slab =
        b3solver_scene_add_body(builder, box_solid(vec(0, 3, 0), vec(side, 1, side), count));
    hang(builder, slab, ground, vec(0, 3 + side, 0), typed);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / width, column = i % width;
        vector pivot = vec(2.0 * column + 1 - width, 2.5, 2.0 * row + 1 - width);
        scene_solid cube = cube_solid(vec_sub(pivot, vec(0, 1, 0)), 1.0, 1.0);
        cube.linear = draw_vector(builder, 0.1);
        hang(builder, b3solver_scene_add_body(builder, cube), slab, pivot, typed);
    }
}

void b3solver_scene_build_hub(scene_builder *builder, uint32_t size)
{
    add_hub(builder, size, false);
}

void b3solver_scene_build_typed_hub(scene_builder *builder, uint32_t size)
{
    add_hub(builder, size, true);
}
