/* Makes manifolds of a collider's raw points, with the same bits on every back end.
 *
 * Points of one pair of bodies and children share a manifold if their friction and restitution are
 * equal and their normals within 3.6 degrees of the deepest one's. Of those it keeps the deepest,
 * and up to three that span the most area and are near to touching. A pair gets at most its 32
 * deepest manifolds, each with the lower body index as A.
 *
 * Points may come in any order and either way round. That changes only the order of the pairs,
 * which is that of their first points. A bad point becomes a manifold of its own, which a solve
 * reports. */
#ifndef B3SOLVER_MANIFOLDS_H
#define B3SOLVER_MANIFOLDS_H

#include <b3solver/b3solver.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The rules of records.h hold for this record too. 64 bytes. */
typedef struct b3solver_raw_point {
    uint32_t body_a, body_b; /* indices, or B3SOLVER_NO_BODY */
    /* The parts of a compound. Give a mesh's triangles one number, so that they share manifolds. */
    uint32_t child_a, child_b;
    float position[3]; /* m, in the world */
    float separation;  /* m; negative when overlapping, positive across a gap */
    float normal[3];   /* unit length, from B to A */
    uint32_t user;     /* copied to its point; the deepest one's also to the manifold's user[0] */
    float friction, restitution;
    uint32_t reserved[2];
} b3solver_raw_point;

/* Runs on the calling thread. There are never more manifolds than points. *contact_count receives
 * how many there are; if that is past `contact_capacity`, those that fit are written and the call
 * fails with B3SOLVER_ERROR_LIMIT. */
B3SOLVER_API b3solver_status b3solver_build_manifolds(
    b3solver *solver, const b3solver_body *bodies, uint32_t body_count,
    const b3solver_raw_point *points, uint32_t point_count, b3solver_contact *contacts,
    uint32_t contact_capacity, uint32_t *contact_count);

/* The same in buffers of the solver's context. Offsets are in bytes, as in b3solver_offsets. */
typedef struct b3solver_device_points {
    uint32_t size;
    uint32_t body_count;
    uint32_t point_capacity;
    uint32_t contact_capacity;
    cl_mem bodies;
    cl_mem points;
    cl_mem point_count; /* optional: one word. Without it the points fill their capacity. */
    cl_mem contacts;    /* out */
    /* Out: one word, such as `contact_count` of a b3solver_counts. It passes `contact_capacity` if
     * the points or the manifolds did not fit, and a solve then reports that. */
    cl_mem contact_count;
    uint64_t bodies_offset, points_offset, point_count_offset, contacts_offset,
        contact_count_offset;
} b3solver_device_points;

#define B3SOLVER_DEVICE_POINTS_INIT                                                                \
    {                                                                                              \
        sizeof(b3solver_device_points), 0, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, 0, 0       \
    }

/* Treats `wait_list` and `done` as b3solver_enqueue_contacts does, and likewise never waits. */
B3SOLVER_API b3solver_status b3solver_enqueue_manifolds(b3solver *solver,
                                                        const b3solver_device_points *input,
                                                        uint32_t wait_count,
                                                        const cl_event *wait_list, cl_event *done);

#ifdef __cplusplus
}
#endif

#endif
