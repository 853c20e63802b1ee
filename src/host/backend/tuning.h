/* The numbers that decide how work is dealt out. None of them changes a result. */
#ifndef B3SOLVER_BACKEND_TUNING_H
#define B3SOLVER_BACKEND_TUNING_H

#include <stdbool.h>
#include <stdint.h>

/* Where small islands are held, a bucket must fit a group although its last island sticks out. */
typedef struct held_shape {
    uint32_t bucket, group;
} held_shape;

typedef struct tuning {
    bool wide_groups; /* a group has many work-items, not one */

    /* Work-items in a group. */
    uint32_t usual_group, convert_group, sweep_group;
    uint32_t least_group, most_batch_group;
    uint32_t batched_an_item, swept_an_item; /* units of a bucket */

    /* A loop on groups of one. */
    uint32_t least_shared_items; /* waking another thread costs about as much as these */
    uint32_t items_a_group, groups_a_core;

    /* The sort and the scan. */
    uint32_t primitive_tile; /* words that are worth a group */
    uint32_t primitive_groups_a_core;

    uint32_t host_units; /* up to here, a host with vectors of 8 beats the copies and launches */

    /* The schedule. */
    uint32_t one_group_units; /* up to here, phases cost more than a single group's time */
    uint32_t small_bucket, buckets_a_core, full_bucket;
    uint32_t full_substep_bucket; /* the same where many sweeps repay slower batching */
    uint32_t
        full_later_share; /* buckets of the first grid, for one of another, once they are many */
    /* Buckets of small islands. With joints they grow from the second to the third once they fill
     * the device: the work-items of one group run the same code at the same time, which spares a
     * GPU's instruction cache. The first is the least of the three. */
    uint32_t contact_island_bucket, island_bucket, full_island_bucket;
    held_shape held[2];                /* without joints, and with them */
    uint32_t held_places;              /* so many repay holding even if some buckets do not fit */
    uint32_t held_joint_units_a_core;  /* with joints: as many as are all held at once */
    uint32_t bodies_a_span, most_span; /* a work-item places one more body for each of the first */
    uint32_t few_global_units;         /* one group batches these faster than launches could */
    uint32_t lone_placed_units;        /* and one group puts these in order faster */
    uint32_t global_rounds;            /* chains of waiting in a scrambled pile are seldom longer */

    /* The solve. */
    uint32_t team_groups_a_core;
    uint32_t parted_items_a_core; /* that run at once in the kernel for joints: see window_items */
    /* A relay loses to sweeping grid by grid once its tasks are about three times those that run at
     * once. */
    uint32_t relay_units_a_core;
    uint32_t task_slots, task_bodies;
    uint32_t part_entries; /* of a crowded body's list, for a group to sum */
} tuning;

/* Windows resets a display's GPU after 2 s in one launch. These keep a small GPU to about half of
 * that. They are estimates from memory bandwidth and latency, not measurements. */
enum {
    WATCHED_PASSES = 2048,    /* at half a millisecond for a pass of however few units */
    WATCHED_VISITS = 1 << 23, /* to a manifold, by one group or by four compute units */
    WATCHED_TREE_DEPTH = 48,  /* links that add as much to a pass */
    TYPED_JOINT_VISITS = 8
};

/* The host takes another thread for each of these: in a solve, and to group its units. */
enum { HOST_THREAD_UNITS = 640, HOST_GROUPED_UNITS = 8192 };

enum { LEAST_JOINING_CORES = 8 }; /* fewer find islands more slowly together than one alone */

extern const tuning b3solver_gpu_tuning, b3solver_cpu_tuning, b3solver_host_tuning;

#endif
