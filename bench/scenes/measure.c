/* Judges solved velocities from the problem's geometry alone. */
#include "random.h"
#include "scenes.h"
#include "vector.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_velocity(const float *linear, const float *angular)
{
    uint32_t words[6];
    memcpy(words, linear, 3 * sizeof(float));
    memcpy(words + 3, angular, 3 * sizeof(float));
    uint64_t hash = 1;
    for (int i = 0; i < 6; i++) {
        hash = scramble_bits(hash + words[i]);
    }
    return hash;
}

uint64_t b3solver_scene_hash(const b3solver_motion *velocities, uint32_t count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        hash += hash_velocity(velocities[i].linear, velocities[i].angular);
    }
    return hash;
}

uint64_t b3solver_scene_hash_bullet3(const b3solver_bullet3_body *bodies, uint32_t count)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        hash += hash_velocity(bodies[i].linear_velocity, bodies[i].angular_velocity);
    }
    return hash;
}

typedef struct tally {
    double miss_squares, miss_max, speed_squares;
    size_t misses, speeds;
    uint64_t hash;
} tally;

static void tally_miss(tally *sums, double miss)
{
    sums->miss_squares += miss * miss;
    sums->misses++;
    if (miss > sums->miss_max || isnan(miss)) {
        sums->miss_max = miss;
    }
}

static void tally_point(tally *sums, vector relative_velocity, const float *normal,
                        double separation, double dt)
{
    double allowed = separation > 0.0 ? separation / dt : 0.0;
    double excess = -vec_dot(relative_velocity, vec_load(normal)) - allowed;
    tally_miss(sums, excess < 0.0 ? 0.0 : excess);
}

static void tally_speed(tally *sums, const float *linear)
{
    sums->speed_squares += vec_dot(vec_load(linear), vec_load(linear));
    sums->speeds++;
}

static double root_mean(double squares, size_t count)
{
    return count > 0 ? sqrt(squares / (double)count) : 0.0;
}

static b3solver_scene_result result_of(const tally *sums)
{
    return (b3solver_scene_result){root_mean(sums->miss_squares, sums->misses), sums->miss_max,
                                   root_mean(sums->speed_squares, sums->speeds), sums->hash};
}

static vector velocity_at(const float *linear, const float *angular, vector anchor)
{
    return vec_add(vec_load(linear), vec_cross(vec_load(angular), anchor));
}

static const b3solver_motion *motion_of(const b3solver_motion *solved, uint32_t body)
{
    static const b3solver_motion at_rest = {0};
    return body == B3SOLVER_NO_BODY ? &at_rest : &solved[body];
}

static void tally_contact(tally *sums, const b3solver_contact *contact,
                          const b3solver_motion *solved, double dt)
{
    const b3solver_motion *a = motion_of(solved, contact->body_a);
    const b3solver_motion *b = motion_of(solved, contact->body_b);
    for (uint32_t i = 0; i < contact->point_count; i++) {
        const b3solver_point *point = &contact->points[i];
        vector relative = vec_sub(velocity_at(a->linear, a->angular, vec_load(point->anchor_a)),
                                  velocity_at(b->linear, b->angular, vec_load(point->anchor_b)));
        tally_point(sums, relative, contact->normal, point->separation, dt);
    }
}

static double rate_from(const b3solver_motion *motion, const float *linear, const float *angular)
{
    return vec_dot(vec_load(linear), vec_load(motion->linear)) +
           vec_dot(vec_load(angular), vec_load(motion->angular));
}

static void tally_joint(tally *sums, const b3solver_joint *joint, const b3solver_row *rows,
                        const b3solver_motion *solved)
{
    for (uint32_t i = 0; i < joint->row_count; i++) {
        const b3solver_row *row = &rows[joint->first_row + i];
        if (isinf(row->lower_impulse) && isinf(row->upper_impulse)) {
            double rate =
                rate_from(motion_of(solved, joint->body_a), row->linear_a, row->angular_a) +
                rate_from(motion_of(solved, joint->body_b), row->linear_b, row->angular_b);
            tally_miss(sums, fabs(rate - row->target_velocity));
        }
    }
}

b3solver_scene_result b3solver_scene_measure(const b3solver_scene *scene,
                                             const b3solver_motion *solved, float dt)
{
    tally sums = {.hash = b3solver_scene_hash(solved, scene->body_count)};
    for (uint32_t i = 0; i < scene->body_count; i++) {
        if (vec_length(vec_load(scene->bodies[i].inverse_mass)) > 0.0) {
            tally_speed(&sums, solved[i].linear);
        }
    }
    for (uint32_t i = 0; i < scene->contact_count; i++) {
        tally_contact(&sums, &scene->contacts[i], solved, dt);
    }
    for (uint32_t i = 0; i < scene->joint_count; i++) {
        tally_joint(&sums, &scene->joints[i], scene->rows, solved);
    }
    return result_of(&sums);
}

static vector place_of(const b3solver_scene *scene, uint32_t body, const b3solver_frame *frame)
{
    return vec_add(vec_load(scene->bodies[body].position),
                   vec_rotate(scene->orientations[body].rotation, vec_load(frame->position)));
}

double b3solver_scene_joint_gap(const b3solver_scene *scene)
{
    double widest = 0.0;
    for (uint32_t i = 0; i < scene->typed_joint_count; i++) {
        const b3solver_typed_joint *joint = &scene->typed_joints[i];
        double gap = vec_length(vec_sub(place_of(scene, joint->body_a, &joint->frame_a),
                                        place_of(scene, joint->body_b, &joint->frame_b)));
        widest = gap > widest || isnan(gap) ? gap : widest;
    }
    return widest;
}

double b3solver_scene_overlap(const b3solver_scene *scene)
{
    double deepest = 0.0;
    for (uint32_t i = 0; i < scene->contact_count; i++) {
        for (uint32_t k = 0; k < scene->contacts[i].point_count; k++) {
            double depth = -scene->contacts[i].points[k].separation;
            deepest = depth > deepest || isnan(depth) ? depth : deepest;
        }
    }
    return deepest;
}

static vector bullet3_velocity_at(const b3solver_bullet3_body *body, const float *point)
{
    vector anchor = vec_sub(vec_load(point), vec_load(body->position));
    return velocity_at(body->linear_velocity, body->angular_velocity, anchor);
}

b3solver_scene_result b3solver_scene_measure_bullet3(const b3solver_scene_bullet3 *records,
                                                     const b3solver_bullet3_body *solved, float dt)
{
    tally sums = {.hash = b3solver_scene_hash_bullet3(solved, records->body_count)};
    for (uint32_t i = 0; i < records->body_count; i++) {
        if (solved[i].inverse_mass > 0.0f) {
            tally_speed(&sums, solved[i].linear_velocity);
        }
    }
    for (uint32_t i = 0; i < records->contact_count; i++) {
        const b3solver_bullet3_contact *contact = &records->contacts[i];
        for (int k = 0; k < (int)contact->normal[3]; k++) {
            const float *point = contact->points[k];
            vector relative = vec_sub(bullet3_velocity_at(&solved[abs(contact->body_a)], point),
                                      bullet3_velocity_at(&solved[abs(contact->body_b)], point));
            tally_point(&sums, relative, contact->normal, point[3], dt);
        }
    }
    return result_of(&sums);
}
