/* A tree as its direct solve keeps it: an array of links, each a unit with its rows.
 *
 * Link 0 is the root body and has no rows. Every other link joins a child to the body of an earlier
 * link, its parent. The child of a manifold or of the anchoring joint is a fixed body. */
#ifndef B3SOLVER_TREES_RECORDS_H
#define B3SOLVER_TREES_RECORDS_H

#include "lanes/memory.h"
#include "physics/body.h"

#define MOST_LINK_ROWS 8
#define MOST_TREE_LINKS 128

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define EACH_OF_SIX(i)                                                                             \
    UNROLL                                                                                         \
    for (u32 i = 0; i < 6; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A linear and an angular part in world axes: of a velocity, or of an impulse. */
typedef struct six {
    float of[6];
} six;

/* The velocity that a unit impulse gives. It is symmetric, and holds its lower half. */
typedef struct mobility6 {
    float of[21];
} mobility6;

/* A row asks that its speed + bias + compliance * impulse be 0, as far as its bounds allow. */
typedef struct QUAD_ALIGNED tree_row {
    six along; /* its speed is this times the child's motion less the parent's, at the link */
    float bias, compliance;
    float lower, upper;
    float impulse;
    float goal;     /* the impulse that it is to have; NaN if it is free */
    float response; /* its speed after a unit impulse, were its bodies alone */
    float quiet;    /* a change of its speed that does not matter */
    float slack;    /* is added to its pivot: see ROUNDING_SLACK */
    float push;     /* the part of its bias that relaxing takes back */
} tree_row;

/* What eliminating a row leaves. */
typedef struct QUAD_ALIGNED tree_factor {
    six to_link, to_parent; /* the motions that its unit impulse gives */
    float inverse_pivot;    /* 0 unless it is free */
    float step;             /* the change of its impulse */
    float unused[2];
} tree_factor;

typedef struct QUAD_ALIGNED link_ends {
    vec3 child_lever;
    u32 child; /* the body, with its LINK_* flags */
    vec3 parent_lever;
    u32 parent; /* the link */
    u32 row_count;
    u32 is_contact;
    float friction, twist_arm;
} link_ends;

/* While a manifold slips, its friction is tied to its points: see friction.h. All
 * zero otherwise. */
typedef struct QUAD_ALIGNED link_slip {
    six along; /* these two are added to each point's */
    float bias;
    u32 slips;
    float lift;                      /* the part of the bias that makes up for the slip */
    float last_lift, last_shortfall; /* of the whole step before; both 0 if there was none */
    float unused;
} link_slip;

/* A body with the links that have been eliminated. */
typedef struct QUAD_ALIGNED tree_node {
    mobility6 mobility;
    six velocity;
    float unused;
} tree_node;

typedef struct QUAD_ALIGNED tree_impulse {
    six sum;
    float unused[2];
} tree_impulse;

/* For choosing the substeps. */
typedef struct link_load {
    float weight; /* of the child and all beyond it */
    u32 supports; /* the fixed bodies among those */
    float rate;   /* that the child's joints ask for: see demand.h */
    float unused;
} link_load;

typedef struct QUAD_ALIGNED tree_link {
    link_ends ends;
    u32 root; /* the place of its tree's link 0 */
    u32 slot;
    u32 level; /* links of one level have no body in common, and follow all lower ones */
    /* These are only in link 0. */
    u32 is_due;   /* in this pass */
    u32 is_going; /* in this round */
    u32 share;    /* the bits of how much of this round's step the bounds allow */
    u32 again;    /* 1 if it needs another round */
    u32 pushed;   /* 1 if the latest push left a speed that matters */
    u32 link_count;
    u32 next_tree; /* the place of another in the bucket, plus 1 */
    u32 unused[2];
    link_load load;
    link_slip slip;
    tree_node node;       /* of the child */
    tree_impulse impulse; /* what the step gives the child */
    tree_row rows[MOST_LINK_ROWS];
    tree_factor factors[MOST_LINK_ROWS];
} tree_link;

/* A manifold's rows. */
#define ROW_SLIDE 0u /* two: along the friction impulse, and across it */
#define ROW_TWIST 2u
#define ROW_POINTS 3u

MATH bool is_free(const tree_row *row)
{
    return !is_finite(row->goal);
}

MATH six six_of(vec3 linear, vec3 angular)
{
    six made = {{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
    return made;
}

MATH six six_zero(void)
{
    return six_of(vec3_zero(), vec3_zero());
}

MATH vec3 linear_part(six v)
{
    return vec3_make(v.of[0], v.of[1], v.of[2]);
}

MATH vec3 angular_part(six v)
{
    return vec3_make(v.of[3], v.of[4], v.of[5]);
}

MATH float six_dot(six a, six b)
{
    return vec3_dot(linear_part(a), linear_part(b)) + vec3_dot(angular_part(a), angular_part(b));
}

MATH six six_scale(six v, float factor)
{
    EACH_OF_SIX (i)
        v.of[i] *= factor;
    return v;
}

MATH six six_add_scaled(six base, six v, float factor)
{
    EACH_OF_SIX (i)
        base.of[i] = FMA(v.of[i], factor, base.of[i]);
    return base;
}

/* A body's motion, at the end of a lever. */
MATH six at_lever(six motion6, vec3 lever)
{
    return six_of(vec3_add_cross(linear_part(motion6), angular_part(motion6), lever),
                  angular_part(motion6));
}

/* An impulse at the end of a lever, about the centre of mass. */
MATH six about_centre(six impulse, vec3 lever)
{
    return six_of(linear_part(impulse),
                  vec3_add_cross(angular_part(impulse), lever, linear_part(impulse)));
}

MATH six between_ends(const link_ends *ends, six child, six parent)
{
    return six_add_scaled(at_lever(child, ends->child_lever), at_lever(parent, ends->parent_lever),
                          -1.0f);
}

#endif
