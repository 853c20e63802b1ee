/* The working memory of a solve, as both the host and the kernels see it.
 *
 * A unit is a manifold or a joint; manifolds are numbered first. A slot is a unit's place in the
 * order of solving. A unit owns a body that it may write while no other unit does. */
#ifndef B3SOLVER_WORK_LAYOUT_H
#define B3SOLVER_WORK_LAYOUT_H

#include "input/records.h"
#include "physics/step.h"

#define BODY_QUADS 4
#define TRAVEL_QUADS 2
#define HISTORY_WORDS 6
#define ROW_QUADS 6

/* These decide the schedule, and so the result's bits. */
#define GRID_COUNT 4
#define MAX_DEGREE 32      /* a moving body with more units is crowded: its mass is split */
#define MAX_CELL_LOAD 3072 /* a cell whose bodies have more units between them is not used */

#define ONE_CELL_UNITS 1280 /* so few units are given a single cell, of this size: */
#define ONE_CELL_SIZE 1e9f

#define MAX_BATCHES 64 /* first fit needs at most 2 * MAX_DEGREE - 1 */
#define MAX_RUN 256    /* slots: a longer batch is cut, so that a byte holds each run's length */
#define SIZE_BINS 1024

/* Units are sorted by a key, and the keys fall into levels in this order: a key for each global
 * batch; buckets of cells for each grid; buckets of the units between a crowded and a fixed body;
 * one key for the units that are not solved. */
#define LEVEL_GLOBAL 0
#define LEVEL_FIRST_GRID 1
#define LEVEL_LAST_GRID 4
#define LEVEL_ANCHORED 5
#define LEVEL_UNUSED 6

/* A link is one end of a unit: a body's index and these flags. */
#define LINK_BODY 0x07FFFFFFu
#define LINK_FIXED 0x80000000u
#define LINK_CROWDED 0x40000000u
#define LINK_IDLE 0x20000000u      /* of a crowded body, and not expected to push in this step */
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

#define BAD_BODIES 0
#define BAD_CONTACTS 1
#define BAD_JOINTS 2

/* Why groups cannot, or should not, take their own worlds through a step. */
#define WORLDS_CROSSED 0x1u /* a world is too large, or a body that moves is in several */
#define WORLDS_HEAVY 0x2u   /* a bucket of worlds has more than MAX_WORLD_BUCKET units */
#define MAX_WORLD_BUCKET 1536

/* Counters, at the start of the scratch. A solve starts them at zero. */
typedef struct solve_status {
    u32 residual_bits; /* were an array first, Oclgrind would take all the scratch for that array */
    u32 bad_counts[3];
    u32 first_bad[3]; /* the complement of index << CAUSE_BITS | cause, so the greatest is first */
    float cell_size;
    u32 global_count;
    u32 crowd_count;
    u32 crowd_entries;
    u32 crowd_parts;
    u32 size_bin_high, size_bin_low_complement;
    u32 cell_counts[GRID_COUNT];
    u32 global_ends[MAX_BATCHES]; /* the slot after each global batch */
    u32 largest_bucket;
    /* These are 0 unless the solve looks for worlds. */
    u32 world_bodies;  /* the body count */
    u32 world_buckets; /* that have any bodies */
    u32 world_faults;  /* WORLDS_* */
    u32 phases;        /* that the team of the whole device went through */
    u32 padding;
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
    u32 filled[2];
    u32 active[2], idle[2];
    float applied[2][6]; /* the velocity that each side's impulses have given the body so far */
    u32 shape[SHAPE_WORDS];
} crowd;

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
    u32 progress;  /* a team_progress */
    u32 motions;   /* BODY_QUADS a body, and one more body of zeros for B3SOLVER_NO_BODY */
    u32 travels;   /* TRAVEL_QUADS a body, likewise */
    u32 histories; /* HISTORY_WORDS a body */
    u32 kinds;     /* a word a body */
    u32 causes;    /* a byte a unit */
    u32 runs;      /* a byte a slot: at each end of a run, its length less one */
    u32 crowds;
    u32 crowd_entries; /* slot * 2 + end */
    u32 part_crowds;   /* a word a part: its crowd's number */
    u32 part_sums;     /* a velocity_sum a part */
    u32 rows;          /* ROW_QUADS a row */
    u32 row_claims;    /* a word a row */
    u32 world_starts;  /* a word a bucket of worlds: its first body, or NONE */
} scratch_sections;

/* The pool holds these while the schedule is made, and the constraints afterwards. */
typedef struct pool_sections {
    /* These start as zeros. */
    u32 size_bins;
    u32 degrees;      /* a word a body */
    u32 loads;        /* body_load a body */
    u32 cells;        /* a cell a body and grid */
    u32 batch_masks;  /* 64 bits a grid and body */
    u32 global_masks; /* two words a body */
    /* These start as NONE. */
    u32 cell_table; /* table_size words a grid */
    u32 list_heads; /* a word a body */
    /* These are written before they are read. */
    u32 links;        /* unit_links a unit */
    u32 cell_owners;  /* a word a body and grid */
    u32 body_buckets; /* a word a body, with worlds */
    u32 list_next;    /* two words a unit */
    u32 global_units; /* a word a unit */
    u32 global_ranks; /* a word a unit */
    u32 sort_entries; /* two a unit */
} pool_sections;

#define SETUP_SORT 0x2u
#define SETUP_GLOBAL_BATCHES 0x4u
#define SETUP_SURFACES 0x8u
#define SETUP_JOINTS 0x20u
#define SETUP_NOTES 0x40u /* records have the parts that bounces, warm starts and impulses need */
#define SETUP_APART 0x80u /* every level has a bucket for each bucket of worlds */

typedef struct solve_setup {
    u32 flags;             /* SETUP_* */
    u32 format;            /* FORMAT_* */
    problem_size count;    /* what is solved */
    problem_size capacity; /* what the memory is laid out for */
    u32 static_index;
    float dt;
    float cell_size; /* 0 to choose */
    u32 sample_mask;
    u32 table_size;
    u32 first_grid_buckets;
    u32 later_buckets; /* of each other grid, and of LEVEL_ANCHORED */
    u32 world_span;    /* bodies in whose range a bucket's worlds start; 0 not to look for worlds */
    u32 world_reach;   /* further spans that a world may cover */
    u32 part_entries;  /* of a crowded body's list */
    u32 task_slots, task_bodies; /* what a group of a large team takes at a time */
    scratch_sections scratch;
    pool_sections pool;
    step_constants step;
} solve_setup;

/* A very long list of a crowded body is cut into parts, which several groups can sum at once. */
#define LEAST_PARTS 4

MATH u32 crowd_part_count(const solve_setup *setup, u32 degree)
{
    u32 parts = (degree + setup->part_entries - 1) / setup->part_entries;
    return parts > LEAST_PARTS ? parts : 0;
}

/* For a grid or LEVEL_ANCHORED. */
MATH u32 level_buckets(const solve_setup *setup, u32 level)
{
    return level == LEVEL_FIRST_GRID ? setup->first_grid_buckets : setup->later_buckets;
}

MATH u32 level_first_key(const solve_setup *setup, u32 level)
{
    if (level <= LEVEL_FIRST_GRID)
        return level * MAX_BATCHES;
    return MAX_BATCHES + setup->first_grid_buckets +
           (level - LEVEL_FIRST_GRID - 1) * setup->later_buckets;
}

MATH u32 level_of_key(const solve_setup *setup, u32 key)
{
    u32 second_grid = level_first_key(setup, LEVEL_FIRST_GRID + 1);
    if (key < second_grid)
        return key < MAX_BATCHES ? LEVEL_GLOBAL : LEVEL_FIRST_GRID;
    return LEVEL_FIRST_GRID + 1 + (key - second_grid) / setup->later_buckets;
}

#endif
