/* The working memory of a solve, as both the host and the kernels see it.
 *
 * A unit is a manifold or a joint; manifolds are numbered first. A slot is a unit's place in the
 * order of solving. A unit owns a body that it may write while no other unit does. */
#ifndef B3SOLVER_WORK_LAYOUT_H
#define B3SOLVER_WORK_LAYOUT_H

#include "input/records.h"
#include "physics/substeps.h"

#define BODY_QUADS 4
#define MOTION_QUADS 2
#define POSE_QUADS 2

/* These decide the schedule, and so the result's bits. */
#define GRID_COUNT 4
#define MAX_DEGREE 32      /* a moving body with more units is crowded: its mass is split */
#define MAX_CELL_LOAD 3072 /* a cell whose bodies have more units between them is not used */

#define SMALL_ISLAND_LOAD 2560 /* likewise, the most for an island that one group solves */

#define HEAP_BODIES 32 /* an island of more bodies is a heap, as is one of a greater load */

#define ONE_CELL_UNITS 1280 /* so few units are given a single cell, of this size: */
#define ONE_CELL_SIZE 1e9f

#define MAX_BATCHES 64 /* first fit needs at most 2 * MAX_DEGREE - 1 */
#define MAX_RUN 256    /* slots: a longer batch is cut, so that a byte holds each run's length */
#define SIZE_BINS 1024

/* Units are sorted by a key, and the keys fall into levels in this order: a key for each global
 * batch; buckets of cells for each grid; buckets of the units between a crowded and a fixed body;
 * buckets of small islands; keys for the units that are not solved. */
#define LEVEL_GLOBAL 0
#define LEVEL_FIRST_GRID 1
#define LEVEL_LAST_GRID 4
#define LEVEL_ANCHORED 5
#define LEVEL_ISLANDS 6
#define LEVEL_UNUSED 7

#define UNUSED_KEYS 32 /* so that a scene that is mostly asleep does not queue at one count */

/* A link is one end of a unit: a body's index and these flags. */
#define LINK_BODY 0x07FFFFFFu
#define LINK_FIXED 0x80000000u
#define LINK_CROWDED 0x40000000u
#define LINK_PIECE 0x10000000u     /* of a crowded body, and fit to see a piece of it */
#define LINK_KINEMATIC 0x08000000u /* of a fixed body that has a velocity */
#define LINK_NOT_OWNED (LINK_FIXED | LINK_CROWDED)

/* A body's kind: these flags, and in the low bits why it was left out. A crowded body has its
 * crowd's number between them. */
#define KIND_FIXED LINK_FIXED
#define KIND_CROWDED LINK_CROWDED
#define KIND_KINEMATIC LINK_KINEMATIC
#define KIND_CAUSE 0xFu

/* An entry of the order is a unit, and once batched its batch too. */
#define ENTRY_UNIT 0x03FFFFFFu
#define ENTRY_BATCH_SHIFT 26

#define ROW_IS_SOLVED 0x80000000u

#define BAD_BODIES 0
#define BAD_CONTACTS 1
#define BAD_JOINTS 2
#define BAD_TYPED_JOINTS 3
#define BAD_ROWS 4
#define BAD_KINDS 5

/* The records that a solve left out, and whether it cut an impact short. */
typedef struct fault_list {
    u32 any; /* were an array first, Oclgrind would take all its buffer for that array */
    u32 counts[BAD_KINDS];
    /* The complement of index << CAUSE_BITS | cause, so the greatest is first. A record past its
     * capacity has no cause. */
    u32 first[BAD_KINDS];
    u32 hurried;
} fault_list;

/* Counters, at the start of the scratch. A solve starts them at zero. */
typedef struct solve_status {
    u32 residual_bits;
    fault_list faults;
    float cell_size;
    u32 global_count;
    u32 crowd_count;
    u32 crowd_entries;
    u32 crowd_parts;
    u32 size_bin_high, size_bin_low_complement;
    u32 cell_counts[GRID_COUNT];
    u32 global_ends[MAX_BATCHES]; /* the slot after each global batch */
    u32 most_substeps, capped_islands;
    u32 large_islands;
    u32 began_struck;  /* 1 if the step of what is in no bucket begins with an impact */
    u32 island_places; /* that the small islands take: see islands.h */
    /* These only steer guesses, and may depend on the order of atomics. */
    u32 largest_bucket;
    u32 struck_buckets;                 /* 1 if any of small islands has looked for an impact */
    u32 has_bounces;                    /* 1 if a solve of velocities has any restitution */
    u32 passes;                         /* the most that any team went through */
    u32 phases;                         /* that the team of the whole device went through */
    u32 paused;                         /* 1 if a group has left the step for a later launch */
    u32 joint_places;                   /* that tiles of typed joints have taken */
    u32 indexed_groups, batched_groups; /* see chains.cl */
    u32 units;
    u32 tree_links; /* that are taken */
    /* Those of the first bad solve that the caller has not heard of, if it came before this one. */
    fault_list earlier_faults;
} solve_status;

typedef struct unit_links {
    u32 a, b;
} unit_links;

#define SHAPE_WORDS 17 /* sums over a sample of a crowded body's manifolds: see crowd_pieces.h */

/* A crowded body. Its units fall on two sides: 0 with other moving bodies, 1 with fixed ones. */
typedef struct crowd {
    u32 body;
    u32 first_entry, entry_count; /* side 0 fills the range from its start, side 1 from its end */
    u32 first_part;
    u32 next; /* in its bucket of small islands */
    u32 filled[2];
    u32 counts[2], weights[2][2]; /* of each side's units; a sum of weights has two words */
    u32 stirred;                  /* the latest pass in which a unit stirred it */
    /* The velocity that each side has given the body so far: in the substep, and in the impact. */
    float applied[2][2][6];
    u32 shape[SHAPE_WORDS];
} crowd;

/* An island is known by its root, one of its bodies. A reference to one is that and these flags. */
#define ISLAND_LARGE 0x80000000u /* it is in no bucket of islands */
#define ISLAND_HEAP 0x40000000u  /* its impacts need not be exact: see quiet_speed */

typedef struct island_seat {
    u32 bodies; /* NONE for a large island */
    u32 bucket;
} island_seat;

typedef struct island {
    union {
        island_step step; /* from the begin stage on */
        island_seat seat; /* until then */
    } is;
    u32 needed, remembered; /* the bits of the greatest demands */
    u32 struck;             /* the name of the latest impact that it is to look for */
    u32 impact;             /* what it found: see sweep/islands.h */
} island;

/* A joint turns if it takes its Jacobian anew in every substep. */
typedef struct turn_count {
    u32 joints;    /* how many of the body's do */
    u32 in_island; /* at an island's root: 1 if any does, or this: */
} turn_count;

#define ISLAND_IS_TREE 2u

/* The typed joints among a tile of slots: see sweep/joint_tiles.h. */
typedef struct joint_tile {
    u32 first_place;
    u32 slots; /* a bit for each that has one */
} joint_tile;

typedef struct island_size {
    u32 load, bodies; /* exact only for a small island */
    u32 first_place;
} island_size;

typedef struct island_bucket {
    u32 first_place;
    u32 first_crowd; /* plus 1 */
    u32 signals;     /* at the start of the step */
} island_bucket;

/* A cell is known by one of its bodies, which holds this for it. */
typedef struct cell {
    u32 load;
    u32 number;
} cell;

typedef struct slot_range {
    u32 first, end;
} slot_range;

typedef struct body_range {
    u32 first, count;
} body_range;

typedef struct sort_entry {
    u32 a, b;
    u32 unit;
} sort_entry;

/* Where each section starts, in quads. The scratch lasts through the solve. */
typedef struct scratch_sections {
    u32 progress;       /* a team_progress */
    u32 bucket_phases;  /* a phase a bucket of small islands, where launches may pause */
    u32 tree_bodies;    /* a tree_body a body, where there are typed joints */
    u32 bucket_trees;   /* a tree_bucket a bucket, likewise */
    u32 island_buckets; /* the last of the sections that start as zeros */
    u32 members;        /* a word a place of the small islands: a body, or NONE */
    u32 motions;        /* BODY_QUADS a body, and one more body of zeros for B3SOLVER_NO_BODY */
    u32 moves;          /* MOTION_QUADS a body, likewise: what the latest substep moved it by */
    u32 stamps;         /* a word a body, likewise: the latest pass that stirred it */
    u32 degrees;        /* a byte a body, likewise; 0 if it is fixed or crowded */
    u32 poses;          /* POSE_QUADS a body */
    u32 histories;      /* a quad a body: four words of a motion */
    u32 history_ends;   /* the other two */
    u32 islands;        /* an island a body */
    u32 body_islands;   /* a reference a body; NONE if it is fixed or has no units */
    u32 slot_islands;   /* a reference a slot */
    u32 joint_splits;   /* a word a joint, as a manifold's head has */
    u32 joint_pivots;   /* MOTION_QUADS a joint of rows: see row_pivots */
    u32 joint_tiles;    /* a joint_tile a tile, where there are typed joints */
    u32 typed_joints;   /* JOINT_QUADS each */
    u32 next_ends;      /* two words a slot, where there are typed joints: see trees/plant.h */
    u32 slot_links;     /* a word a slot, likewise: its link in a tree, or 0 */
    u32 tree_links;
    u32 turnings; /* a turn_count a body, where there are joints */
    u32 spins;    /* a quad a body, where there are orientations: its spin as the substep began */
    u32 kinds;    /* a word a body */
    u32 causes;   /* a byte a unit */
    u32 runs;     /* a byte a slot: at each end of a run, its length less one */
    u32 crowds;
    u32 crowd_entries; /* slot * 2 + end */
    u32 part_crowds;   /* a word a part: its crowd's number */
    u32 part_sums;     /* a velocity_sum a part */
    u32 first_stops;   /* a word a body, where there can be a relay: see sweep/relay_routes.h */
    u32 next_stops;    /* a word a stop */
    u32 routes;        /* two words a stop */
    u32 tile_batches;  /* 64 bits a tile */
    u32 inboxes;       /* INBOX_QUADS a stop */
    u32 rows;          /* ROW_QUADS a row */
    u32 row_claims; /* a word a row: how many joints claim it, or later ROW_IS_SOLVED and its island
                     */
} scratch_sections;

/* The pool holds these while the schedule is made, and the constraints afterwards. */
typedef struct pool_sections {
    /* These start as zeros. */
    u32 size_bins;
    u32 key_counts;   /* for wide groups: see key_counts.h */
    u32 degrees;      /* a word a body */
    u32 island_sizes; /* an island_size a body */
    u32 cells;        /* a cell a body and grid */
    u32 batch_masks;  /* 64 bits a grid and body */
    u32 global_masks; /* two words a body */
    /* These start as NONE. */
    u32 cell_table; /* table_size words a grid */
    u32 list_heads; /* a word a body */
    /* These are written before they are read. */
    u32 links;                 /* unit_links a unit */
    u32 cell_owners;           /* a word a body and grid */
    u32 parents, roots, ranks; /* a word a body each: see islands.h */
    u32 list_next;             /* two words a unit */
    u32 global_units;          /* a word a unit */
    u32 global_ranks;          /* a word a unit */
    u32 sort_entries;          /* two a unit */
} pool_sections;

#define SETUP_SORT 0x2u
#define SETUP_GLOBAL_BATCHES 0x4u
#define SETUP_SURFACES 0x8u
#define SETUP_JOINTS 0x20u
#define SETUP_DRIFT 0x40u /* friction keeps a drift: all but Bullet3's calls with no cache */
#define SETUP_TOTALS 0x80u
#define SETUP_SPRING 0x100u
#define SETUP_TYPED_JOINTS 0x200u /* SETUP_JOINTS is set too */
#define SETUP_ORIENTATIONS 0x400u
#define SETUP_MATERIALS 0x800u /* SETUP_SURFACES is set too */
#define SETUP_MOVES_BODIES 0x1000u
#define SETUP_RELAY 0x2000u /* only wide groups heed this and the next */
#define SETUP_COUNTS_KEYS 0x4000u
#define SETUP_NOT_PLAIN                                                                            \
    (SETUP_MATERIALS | SETUP_SURFACES | SETUP_JOINTS | SETUP_TYPED_JOINTS | SETUP_ORIENTATIONS |   \
     SETUP_SPRING)

typedef struct solve_setup {
    u32 flags;                /* SETUP_* */
    u32 format;               /* FORMAT_* */
    problem_size capacity;    /* the call's counts: see counts_of */
    u32 offsets[ARRAY_COUNT]; /* of the caller's arrays in their buffers, in words */
    float rest_speed, rest_time;
    u32 static_index;
    float cell_size; /* 0 to choose */
    u32 table_size;
    u32 first_grid_buckets;
    u32 later_buckets;                 /* of each other grid, and of LEVEL_ANCHORED */
    u32 island_buckets, bucket_places; /* how many there can be, and the places of each */
    u32 part_entries;                  /* of a crowded body's list */
    u32 task_slots, task_bodies;       /* what a group of a large team takes at a time */
    u32 most_passes;                   /* that the launches have room for, or 0 for any number */
    scratch_sections scratch;
    pool_sections pool;
    step_constants step;
} solve_setup;

MATH u32 crowd_number_of_kind(u32 kind)
{
    return (kind & ~KIND_CROWDED) >> CAUSE_BITS;
}

/* A very long list of a crowded body is cut into parts, which several groups can sum at once. */
#define LEAST_PARTS 4

MATH u32 crowd_part_count(const solve_setup *setup, u32 degree)
{
    u32 parts = (degree + setup->part_entries - 1) / setup->part_entries;
    return parts > LEAST_PARTS ? parts : 0;
}

/* For a grid. */
MATH u32 level_buckets(const solve_setup *setup, u32 level)
{
    return level == LEVEL_FIRST_GRID ? setup->first_grid_buckets : setup->later_buckets;
}

MATH u32 level_first_key(const solve_setup *setup, u32 level)
{
    if (level <= LEVEL_FIRST_GRID)
        return level * MAX_BATCHES;
    u32 islands = level > LEVEL_ISLANDS ? setup->island_buckets : 0;
    level = fewer(level, LEVEL_ISLANDS);
    return MAX_BATCHES + islands + setup->first_grid_buckets +
           (level - LEVEL_FIRST_GRID - 1) * setup->later_buckets;
}

MATH u32 count_of_keys(const solve_setup *setup)
{
    return level_first_key(setup, LEVEL_UNUSED) + UNUSED_KEYS;
}

MATH u32 level_of_key(const solve_setup *setup, u32 key)
{
    u32 second_grid = level_first_key(setup, LEVEL_FIRST_GRID + 1);
    if (key < second_grid)
        return key < MAX_BATCHES ? LEVEL_GLOBAL : LEVEL_FIRST_GRID;
    if (key >= level_first_key(setup, LEVEL_ISLANDS))
        return key < level_first_key(setup, LEVEL_UNUSED) ? LEVEL_ISLANDS : LEVEL_UNUSED;
    return LEVEL_FIRST_GRID + 1 + (key - second_grid) / setup->later_buckets;
}

#endif
