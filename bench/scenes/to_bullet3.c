/* A scene as Bullet3's narrow phase would have written it. */
#include "scenes.h"
#include "vector.h"

#include <stdlib.h>

static bool is_fixed(const b3solver_scene *scene, uint32_t body)
{
    return scene->bodies[body].inverse_mass[0] == 0.0f;
}

static void convert_body(const b3solver_scene *scene, uint32_t i, float dt,
                         b3solver_bullet3_body *body)
{
    vector gained = vec_scale(vec_load(scene->gravity), is_fixed(scene, i) ? 0.0f : dt);
    vec_store(body->position, vec_load(scene->bodies[i].position));
    vec_store(body->orientation, vec_load(scene->frames[i].orientation));
    body->orientation[3] = scene->frames[i].orientation[3];
    vec_store(body->linear_velocity, vec_add(vec_load(scene->velocities[i].linear), gained));
    vec_store(body->angular_velocity, vec_load(scene->velocities[i].angular));
    body->inverse_mass = scene->bodies[i].inverse_mass[0];
}

static void convert_inertia(const b3solver_scene *scene, uint32_t i,
                            b3solver_bullet3_inertia *inertia)
{
    static const int packed[3][3] = {{0, 3, 4}, {3, 1, 5}, {4, 5, 2}};
    for (int row = 0; row < 3; row++) {
        inertia->local_inverse[row][row] = scene->frames[i].local_inverse_inertia[row];
        for (int column = 0; column < 3; column++) {
            inertia->world_inverse[row][column] =
                scene->bodies[i].inverse_inertia[packed[row][column]];
        }
    }
}

static int32_t signed_index(const b3solver_scene *scene, uint32_t body)
{
    return is_fixed(scene, body) ? -(int32_t)body : (int32_t)body;
}

static void convert_contact(const b3solver_scene *scene, const b3solver_contact *from,
                            b3solver_bullet3_contact *to)
{
    /* Measured from A, which always moves: the ground's anchors are long and so less exact. */
    vector origin = vec_load(scene->bodies[from->body_a].position);
    for (uint32_t i = 0; i < from->point_count; i++) {
        vec_store(to->points[i], vec_add(origin, vec_load(from->points[i].anchor_a)));
        to->points[i][3] = from->points[i].separation;
    }
    vec_store(to->normal, vec_load(from->normal));
    to->normal[3] = (float)from->point_count;
    to->restitution = (uint16_t)(from->restitution * UINT16_MAX);
    to->friction = (uint16_t)(from->friction * UINT16_MAX);
    to->body_a = signed_index(scene, from->body_a);
    to->body_b = signed_index(scene, from->body_b);
    to->child_a = to->child_b = -1;
}

b3solver_status b3solver_scene_to_bullet3(const b3solver_scene *scene, float dt,
                                          b3solver_scene_bullet3 *records)
{
    /* One spare record, since calloc may answer a count of 0 with NULL. */
    *records = (b3solver_scene_bullet3){
        .body_count = scene->body_count,
        .contact_count = scene->contact_count,
        .static_index = scene->body_count > 0 && is_fixed(scene, 0) ? 0 : -1,
        .bodies = calloc(scene->body_count + 1, sizeof *records->bodies),
        .inertias = calloc(scene->body_count + 1, sizeof *records->inertias),
        .contacts = calloc(scene->contact_count + 1, sizeof *records->contacts),
    };
    if (records->bodies == NULL || records->inertias == NULL || records->contacts == NULL) {
        b3solver_scene_bullet3_destroy(records);
        return B3SOLVER_ERROR_OUT_OF_MEMORY;
    }
    for (uint32_t i = 0; i < scene->body_count; i++) {
        convert_body(scene, i, dt, &records->bodies[i]);
        convert_inertia(scene, i, &records->inertias[i]);
    }
    for (uint32_t i = 0; i < scene->contact_count; i++) {
        convert_contact(scene, &scene->contacts[i], &records->contacts[i]);
    }
    return B3SOLVER_OK;
}

void b3solver_scene_bullet3_destroy(b3solver_scene_bullet3 *records)
{
    free(records->bodies);
    free(records->inertias);
    free(records->contacts);
    *records = (b3solver_scene_bullet3){0};
}
