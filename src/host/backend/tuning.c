#include "backend/tuning.h"

/* Buckets are small until there are enough to fill the device, and then fill a group's batches. */
const tuning b3solver_gpu_tuning = {
    .wide_groups = true,
    .usual_group = 256,
    .convert_group = 64,
    .sweep_group = 64,
    .least_group = 32,
    .most_batch_group = 128,
    .batched_an_item = 2,
    .swept_an_item = 2,
    .primitive_tile = 2048,
    .primitive_groups_a_core = 512,
    .host_units = 1280,
    .one_group_units = 1280,
    .small_bucket = 96,
    .buckets_a_core = 4,
    .full_bucket = 384,
    .full_substep_bucket = 768,
    .full_later_share = 2,
    .island_bucket = 80,
    .full_island_bucket = 240,
    .contact_island_bucket = 60,
    .held = {{104, 128}, {40, 64}},
    .held_joint_units_a_core = 160,
    .held_places = 32768,
    .bodies_a_span = 32768,
    .most_span = 3,
    .few_global_units = 2048,
    .lone_placed_units = 16384,
    .global_rounds = 36,
    .team_groups_a_core = 8,
    .parted_items_a_core = 256,
    .relay_units_a_core = 850,
    .task_slots = 64,
    .task_bodies = 64,
    .part_entries = 512,
};

/* Buckets are as large as stays in the cache, since long batches fill the vectors. */
#define ANY_CPU                                                                                    \
    .batched_an_item = 1, .swept_an_item = 1, .least_shared_items = 2048, .items_a_group = 256,    \
    .primitive_tile = 16384, .primitive_groups_a_core = 4, .one_group_units = 3072,                \
    .small_bucket = 512, .full_bucket = 2048, .full_substep_bucket = 2048, .full_later_share = 6,  \
    .island_bucket = 512, .full_island_bucket = 512, .contact_island_bucket = 512,                 \
    .few_global_units = 2048, .global_rounds = 12, .task_slots = 256, .task_bodies = 256,          \
    .part_entries = 512

/* Drivers deal groups to their threads in uneven stretches, so there are many a core. */
const tuning b3solver_cpu_tuning = {
    ANY_CPU,
    .groups_a_core = 16,
    .buckets_a_core = 16,
    .team_groups_a_core = 64,
    .host_units = 3072,
};

/* The host's threads take groups as they come free, so it needs few a core. */
const tuning b3solver_host_tuning = {
    ANY_CPU,
    .groups_a_core = 4,
    .buckets_a_core = 4,
    .team_groups_a_core = 16,
};
