#include "builder.h"

#include <stdlib.h>

#define GRAVITY 9.8f

/* The array with room for item `index`, or as it was if memory has run out. */
static void *grow(scene_builder *builder, void *array, uint32_t *capacity, uint32_t index,
                  size_t item_bytes)
{
    if (index < *capacity || builder->out_of_memory) {
        return array;
    }
    uint32_t larger = index + index / 2 + 64;
    void *grown = larger <= SIZE_MAX / item_bytes ? realloc(array, larger * item_bytes) : NULL;
    if (grown == NULL) {
        builder->out_of_memory = true;
        return array;
    }
    *capacity = larger;
    return grown;
}

void *b3solver_scene_scratch(scene_builder *builder, size_t count, size_t item_bytes)
{
    void *memory = calloc(count, item_bytes);
    builder->out_of_memory |= memory == NULL;
    return memory;
}

static b3solver_scene_frame frame_of(const scene_solid *solid)
{
    const float *q = solid->orientation;
    bool turned = q[0] != 0.0f || q[1] != 0.0f || q[2] != 0.0f;
    b3solver_scene_frame frame = {.orientation = {q[0], q[1], q[2], turned ? q[3] : 1.0f}};
    if (solid->mass > 0.0) {
        vector inertia = vec_scale(solid->gyration, solid->mass);
        vec_store(frame.local_inverse_inertia, vec(1 / inertia.x, 1 / inertia.y, 1 / inertia.z));
    }
    return frame;
}

scene_body b3solver_scene_add_body(scene_builder *builder, scene_solid solid)
{
    b3solver_scene *scene = builder->scene;
    uint32_t i = scene->body_count;
    scene->bodies = grow(builder, scene->bodies, &builder->body_capacity, i, sizeof *scene->bodies);
    scene->frames =
        grow(builder, scene->frames, &builder->frame_capacity, i, sizeof *scene->frames);
    scene->velocities =
        grow(builder, scene->velocities, &builder->velocity_capacity, i, sizeof *scene->velocities);
    if (!builder->out_of_memory) {
        double inverse_mass = solid.mass > 0.0 ? 1.0 / solid.mass : 0.0;
        scene->frames[i] = frame_of(&solid);
        vec_store(scene->bodies[i].position, solid.position);
        vec_store(scene->bodies[i].inverse_mass, vec(inverse_mass, inverse_mass, inverse_mass));
        store_world_inertia(scene->bodies[i].inverse_inertia, scene->frames[i].orientation,
                            scene->frames[i].local_inverse_inertia);
        scene->velocities[i] = (b3solver_motion){0};
        vec_store(scene->velocities[i].linear, solid.linear);
        vec_store(scene->velocities[i].angular, solid.angular);
        scene->body_count++;
    }
    return (scene_body){i, solid.position};
}

scene_body b3solver_scene_add_ground(scene_builder *builder)
{
    builder->scene->gravity[1] = -GRAVITY;
    return b3solver_scene_add_body(builder, (scene_solid){0});
}

static void add_manifold(scene_builder *builder, scene_body a, scene_body b, const vector *points,
                         uint32_t point_count, vector normal, double separation)
{
    b3solver_scene *scene = builder->scene;
    scene->contacts = grow(builder, scene->contacts, &builder->contact_capacity,
                           scene->contact_count, sizeof *scene->contacts);
    if (builder->out_of_memory) {
        return;
    }
    b3solver_contact *contact = &scene->contacts[scene->contact_count++];
    *contact = (b3solver_contact){.body_a = a.index,
                                  .body_b = b.index,
                                  .point_count = point_count,
                                  .friction = SCENE_FRICTION};
    vec_store(contact->normal, normal);
    for (uint32_t i = 0; i < point_count; i++) {
        vec_store(contact->points[i].anchor_a, vec_sub(points[i], a.position));
        vec_store(contact->points[i].anchor_b, vec_sub(points[i], b.position));
        contact->points[i].separation = (float)separation;
    }
}

void b3solver_scene_add_point(scene_builder *builder, scene_body a, scene_body b, vector point,
                              vector normal, double separation)
{
    add_manifold(builder, a, b, &point, 1, normal, separation);
}

void b3solver_scene_add_patch(scene_builder *builder, scene_body a, scene_body b, vector centre,
                              unsigned axis, vector sides, double separation)
{
    vector u = vec_scale(vec_axis(axis + 1), vec_dot(sides, vec_axis(axis + 1)) / 2);
    vector v = vec_scale(vec_axis(axis + 2), vec_dot(sides, vec_axis(axis + 2)) / 2);
    vector low = vec_sub(centre, u), high = vec_add(centre, u);
    vector corners[] = {vec_sub(low, v), vec_add(low, v), vec_add(high, v), vec_sub(high, v)};
    add_manifold(builder, a, b, corners, 4, vec_axis(axis), separation);
}

void b3solver_scene_add_joint(scene_builder *builder, scene_body a, scene_body b,
                              const b3solver_row *rows, uint32_t row_count)
{
    b3solver_scene *scene = builder->scene;
    scene->joints = grow(builder, scene->joints, &builder->joint_capacity, scene->joint_count,
                         sizeof *scene->joints);
    scene->rows = grow(builder, scene->rows, &builder->row_capacity, scene->row_count + row_count,
                       sizeof *scene->rows);
    if (builder->out_of_memory) {
        return;
    }
    scene->joints[scene->joint_count++] =
        (b3solver_joint){a.index, b.index, scene->row_count, row_count};
    for (uint32_t i = 0; i < row_count; i++) {
        scene->rows[scene->row_count++] = rows[i];
    }
}

void b3solver_scene_add_typed_joint(scene_builder *builder, b3solver_typed_joint joint)
{
    b3solver_scene *scene = builder->scene;
    scene->typed_joints = grow(builder, scene->typed_joints, &builder->typed_joint_capacity,
                               scene->typed_joint_count, sizeof *scene->typed_joints);
    if (!builder->out_of_memory) {
        scene->typed_joints[scene->typed_joint_count++] = joint;
    }
}
