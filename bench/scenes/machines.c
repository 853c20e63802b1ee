/* Mechanisms of typed joints, side by side on a square grid. Their bodies move between steps. */
#include "builder.h"

#include <string.h>

#define HALF_ROOT 0.70710678f

/* Frames whose x axis is the world's x, y or z. */
static const float frame_rotations[3][4] = {
    {0, 0, 0, 1}, {0, 0, HALF_ROOT, HALF_ROOT}, {0, -HALF_ROOT, 0, HALF_ROOT}};

static b3solver_frame frame_on(scene_body body, vector place, unsigned axis)
{
    b3solver_frame frame;
    vec_store(frame.position, vec_sub(place, body.position));
    memcpy(frame.rotation, frame_rotations[axis], sizeof frame.rotation);
    return frame;
}

static b3solver_typed_joint ball_at(scene_body a, scene_body b, vector place)
{
    return b3solver_ball_joint(a.index, frame_on(a, place, 0), b.index, frame_on(b, place, 0));
}

static b3solver_typed_joint hinge_at(scene_body a, scene_body b, vector place, unsigned axis,
                                     float lower, float upper)
{
    b3solver_typed_joint joint =
        b3solver_hinge_joint(a.index, frame_on(a, place, axis), b.index, frame_on(b, place, axis));
    b3solver_limit_axis(&joint, B3SOLVER_AXIS_ABOUT_X, lower, upper);
    return joint;
}

static vector grid_place(uint32_t index, uint32_t count, double pitch)
{
    uint32_t width = (uint32_t)ceil(sqrt(count)), row = index / width;
    return vec((index % width - width / 2.0) * pitch, 0, (row - width / 2.0) * pitch);
}

void b3solver_scene_build_chains(scene_builder *builder, uint32_t size)
{
    enum { LINKS = 10 };
    scene_body ground = b3solver_scene_add_ground(builder);
    for (uint32_t chain = 0; chain < size; chain++) {
        vector top = vec_add(grid_place(chain, size, 2), vec(0, 6, 0));
        double rate = draw_between(&builder->random, 0.5, 1);
        scene_body above = ground;
        for (uint32_t i = 0; i <= LINKS; i++) {
            double depth = 0.5 * i + 0.25;
            scene_solid solid = box_solid(vec_add(top, vec(0, -depth, 0)),
                                          i < LINKS ? vec(0.06, 0.5, 0.06) : vec(0.5, 0.5, 0.5),
                                          i < LINKS ? 1 : 100);
            solid.linear = vec(rate * depth, 0, 0);
            solid.angular = vec(0, 0, rate);
            scene_body link = b3solver_scene_add_body(builder, solid);
            b3solver_scene_add_typed_joint(builder,
                                           ball_at(above, link, vec_add(top, vec(0, -0.5 * i, 0))));
            above = link;
        }
    }
}

/* A part of a ragdoll that stands with its arms out. One with a side has a mirror image in x. */
typedef struct limb {
    int parent; /* in this table */
    vector centre, sides;
    double mass;
    vector pivot;
    unsigned axis;
    float swing, twist; /* no swing makes a hinge that bends one way, as far as `twist` */
} limb;

/* 65 kg in all. */
static const limb limbs[] = {
    {-1, {0, 1, 0}, {0.32, 0.2, 0.2}, 10, {0, 0, 0}, 0, 0, 0},
    {0, {0, 1.32, 0}, {0.36, 0.4, 0.2}, 21.2, {0, 1.11, 0}, 1, 0.4f, 0.3f},
    {1, {0, 1.65, 0}, {0.18, 0.22, 0.18}, 4, {0, 1.53, 0}, 1, 0.6f, 0.6f},
    {0, {0.1, 0.68, 0}, {0.14, 0.4, 0.14}, 7, {0.1, 0.89, 0}, 1, 0.8f, 0.3f},
    {3, {0.1, 0.24, 0}, {0.1, 0.44, 0.1}, 4, {0.1, 0.47, 0}, 0, 0, 2},
    {1, {0.35, 1.45, 0}, {0.28, 0.09, 0.09}, 2, {0.2, 1.45, 0}, 0, 1.6f, 0.5f},
    {5, {0.63, 1.45, 0}, {0.26, 0.07, 0.07}, 1.5, {0.5, 1.45, 0}, 1, 0, 2},
    {6, {0.82, 1.45, 0}, {0.12, 0.03, 0.08}, 0.4, {0.76, 1.45, 0}, 0, 0.9f, 0.3f},
};

enum { LIMB_COUNT = sizeof limbs / sizeof *limbs, FIRST_SIDED_LIMB = 3 };

static scene_body add_limb(scene_builder *builder, const limb *part, vector foot, double side,
                           const scene_body *made)
{
    vector centre = vec_add(foot, vec(side * part->centre.x, part->centre.y, 0));
    vector pivot = vec_add(foot, vec(side * part->pivot.x, part->pivot.y, 0));
    scene_solid solid = box_solid(centre, part->sides, part->mass);
    solid.linear = draw_vector(builder, 0.2);
    scene_body body = b3solver_scene_add_body(builder, solid);
    if (part->parent < 0)
        return body;
    scene_body parent = made[part->parent];
    b3solver_scene_add_typed_joint(
        builder, part->swing > 0
                     ? b3solver_cone_twist_joint(parent.index, frame_on(parent, pivot, part->axis),
                                                 body.index, frame_on(body, pivot, part->axis),
                                                 part->swing, part->twist)
                     : hinge_at(parent, body, pivot, part->axis, 0, part->twist));
    return body;
}

void b3solver_scene_build_ragdolls(scene_builder *builder, uint32_t size)
{
    scene_body ground = b3solver_scene_add_ground(builder), made[LIMB_COUNT] = {{0}};
    for (uint32_t doll = 0; doll < size; doll++) {
        vector foot = vec_add(grid_place(doll, size, 5), vec(0, 2, 0));
        for (int i = 0; i < LIMB_COUNT; i++)
            made[i] = add_limb(builder, &limbs[i], foot, -1, made);
        for (int i = FIRST_SIDED_LIMB; i < LIMB_COUNT; i++)
            made[i] = add_limb(builder, &limbs[i], foot, 1, made);
        b3solver_scene_add_typed_joint(
            builder, ball_at(ground, made[LIMB_COUNT - 1], vec_add(foot, vec(0.86, 1.45, 0))));
    }
}

static scene_body add_driven_link(scene_builder *builder, scene_body parent, vector pivot,
                                  unsigned axis, scene_solid solid)
{
    scene_body link = b3solver_scene_add_body(builder, solid);
    b3solver_typed_joint joint = hinge_at(parent, link, pivot, axis, -1, 1);
    b3solver_joint_axis *drive = &joint.axes[B3SOLVER_AXIS_ABOUT_X];
    drive->stiffness = 80;
    drive->damping = 2;
    drive->max_force = 35;
    b3solver_scene_add_typed_joint(builder, joint);
    return link;
}

/* A trunk of 6 kg. Each leg is a hip, a thigh and a shin, with the knee bent backwards. */
void b3solver_scene_build_robots(scene_builder *builder, uint32_t size)
{
    scene_body ground = b3solver_scene_add_ground(builder);
    for (uint32_t robot = 0; robot < size; robot++) {
        vector centre = vec_add(grid_place(robot, size, 1), vec(0, 0.3, 0));
        scene_body trunk = b3solver_scene_add_body(
            builder, box_solid(centre, vec(0.4, 0.11, 0.2), draw_between(&builder->random, 5, 7)));
        for (uint32_t leg = 0; leg < 4; leg++) {
            vector hip = vec_add(centre, vec(leg / 2 ? 0.18 : -0.18, 0, leg % 2 ? 0.13 : -0.13));
            vector knee = vec_add(hip, vec(-0.14, -0.15, 0)), foot = vec(hip.x, 0, hip.z);
            const vector sides = vec(0.14, 0.15, 0.04);
            scene_body link = add_driven_link(builder, trunk, hip, 0, cube_solid(hip, 0.09, 0.7));
            link = add_driven_link(builder, link, hip, 2,
                                   box_solid(vec_scale(vec_add(hip, knee), 0.5), sides, 1));
            link = add_driven_link(builder, link, knee, 2,
                                   box_solid(vec_scale(vec_add(knee, foot), 0.5), sides, 0.2));
            b3solver_scene_add_point(builder, link, ground, foot, vec(0, 1, 0), 0);
        }
    }
}

/* Three times a second each diagonal pair of legs lifts and reaches forwards while the other
 * pushes. */
static void trot(b3solver_scene *scene)
{
    for (uint32_t i = 0; i < scene->typed_joint_count; i++) {
        uint32_t leg = i / 3 % 4;
        double cycles = 3 * scene->time + (leg == 1 || leg == 2 ? 0.5 : 0);
        double phase = cycles - floor(cycles), lift = fmax(1 - fabs(4 * phase - 1), 0);
        double reach = 1 - fabs(4 * phase - 2);
        const double targets[3] = {0, 0.15 * reach - 0.35 * lift, 0.7 * lift};
        scene->typed_joints[i].axes[B3SOLVER_AXIS_ABOUT_X].target_position =
            (float)(fmin(scene->time, 1) * targets[i % 3]);
    }
}

void b3solver_scene_build_walkers(scene_builder *builder, uint32_t size)
{
    b3solver_scene_build_robots(builder, size);
    builder->scene->steer = trot;
}
