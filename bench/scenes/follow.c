/* Stands in for collision detection between steps. */
#include "scenes.h"
#include "vector.h"

/* How far a step took a body along a Jacobian. The angle is Snell's rational estimate, which unlike
 * the C library's has the same bits everywhere. */
static double progress(const b3solver_pose_change *changes, uint32_t body, vector linear,
                       vector angular)
{
    if (body == B3SOLVER_NO_BODY) {
        return 0;
    }
    const b3solver_pose_change *change = &changes[body];
    return vec_dot(linear, vec_load(change->translation)) +
           6 / (2 + (double)change->rotation[3]) * vec_dot(angular, vec_load(change->rotation));
}

static void follow_contact(b3solver_contact *contact, const b3solver_pose_change *changes)
{
    vector n = vec_load(contact->normal);
    for (uint32_t i = 0; i < contact->point_count; i++) {
        b3solver_point *point = &contact->points[i];
        point->separation +=
            (float)(progress(changes, contact->body_a, n, vec_cross(vec_load(point->anchor_a), n)) -
                    progress(changes, contact->body_b, n, vec_cross(vec_load(point->anchor_b), n)));
    }
}

void b3solver_scene_move(b3solver_scene *scene, const b3solver_pose_change *changes, float dt)
{
    for (uint32_t i = 0; i < scene->body_count; i++) {
        float *position = scene->bodies[i].position;
        vec_store(position, vec_add(vec_load(position), vec_load(changes[i].translation)));
        if (scene->orientations != NULL) {
            turn_quaternion(scene->orientations[i].rotation, changes[i].rotation);
        }
    }
    scene->time += (double)dt;
    if (scene->steer != NULL) {
        scene->steer(scene);
    }
}

/* The contacts of such a scene are points of their bodies A, over the ground. */
static void follow_machines(b3solver_scene *scene, const b3solver_pose_change *changes, float dt)
{
    b3solver_scene_move(scene, changes, dt);
    for (uint32_t i = 0; i < scene->contact_count; i++) {
        uint32_t body = scene->contacts[i].body_a;
        b3solver_point *point = scene->contacts[i].points;
        vec_store(point->anchor_a, vec_rotate(changes[body].rotation, vec_load(point->anchor_a)));
        point->separation = scene->bodies[body].position[1] + point->anchor_a[1];
    }
}

void b3solver_scene_follow(b3solver_scene *scene, const b3solver_pose_change *changes, float dt)
{
    if (scene->typed_joint_count > 0) {
        follow_machines(scene, changes, dt);
        return;
    }
    for (uint32_t i = 0; i < scene->contact_count; i++) {
        follow_contact(&scene->contacts[i], changes);
    }
    for (uint32_t i = 0; i < scene->joint_count; i++) {
        const b3solver_joint *joint = &scene->joints[i];
        for (uint32_t k = 0; k < joint->row_count; k++) {
            b3solver_row *row = &scene->rows[joint->first_row + k];
            row->position_error += (float)(progress(changes, joint->body_a, vec_load(row->linear_a),
                                                    vec_load(row->angular_a)) +
                                           progress(changes, joint->body_b, vec_load(row->linear_b),
                                                    vec_load(row->angular_b)) -
                                           (double)row->target_velocity * (double)dt);
        }
    }
}
