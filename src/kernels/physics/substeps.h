/* How many substeps an island takes.
 *
 * A constraint under a force F gives about F w h^2, where w is its inverse mass and h the substep.
 * An island takes the substeps at which none gives more than a share of its size. That number is
 * not whole, and the stiffness follows it rather than the whole number that is taken. Warm starts
 * remember it as a time, the pace. It rises at once, and falls slowly and only once it is
 * well above the need: a stiffness that followed each swing of the force would pump it. */
#ifndef B3SOLVER_PHYSICS_SUBSTEPS_H
#define B3SOLVER_PHYSICS_SUBSTEPS_H

#include "lanes/lanes.h"
#include "physics/step.h"

#define MOST_GIVE 0.004f    /* of a constraint's size */
#define CUSHION_SHARE 0.01f /* likewise: see ERROR_SPEED */
#define SPARE_SUBSTEPS                                                                             \
    1.25f /* an island keeps this many times what it needs, and takes extra only past this many    \
             times the least */
#define PACE_CHANGE 1.01f /* the most that it changes in a step, unless it needs more */

#define MOST_TURN 0.2f /* radians in a substep, of a body whose joints or inertia turn with it */

/* The gives of a column add up, and it buckles or sways on them. One of more bodies than this takes
 * more substeps in proportion, which keeps it as far from buckling. */
#define STOUT_COLUMN 12.0f
/* A face that is further off its bodies' centres than this share of its radius is part of a bond.
 * That gathers more of its load on a few faces the stiffer it is, so its factor is capped. */
#define COLUMN_OFFSET 0.3f
#define MOST_BOND_FACTOR 2.0f

/* Each of a body's constraints adds to the give of the others. Past this many, that is counted. */
#define USUAL_DEGREE 8.0f

/* A closing speed is an impact once it is more than the bodies' accelerations give them in this
 * many steps, and crosses more than MOST_GIVE in one. */
#define IMPACT_STEPS 2.0f
#define NO_IMPACT 0x1p100f /* that speed, where nothing is one */

/* What a constraint asks of its island, in substeps. */
typedef struct demand {
    real needed;
    real remembered; /* 0 if it is new */
    mask struck;     /* the step starts with an impact */
} demand;

/* What two bodies' degrees multiply a give by. Each counts by its share of the inverse mass. */
MATH real crowding(real degree_a, real inverse_mass_a, real degree_b, real inverse_mass_b)
{
    real degree = FMA(degree_a, inverse_mass_a, degree_b * inverse_mass_b) *
                  winverse_or_zero(inverse_mass_a + inverse_mass_b);
    return wgreater(degree * (1.0f / USUAL_DEGREE), WIDE(1.0f));
}

/* `load` is F w. */
MATH real substeps_for_load(const step_constants *k, real load, real size)
{
    return wlesser(k->dt * SQRT(load * winverse_or_zero(MOST_GIVE * size)), WIDE(0x1p20f));
}

/* The most that a carried force may ask for, given the overlap that it has caused at the remembered
 * count. A body that arrives slowly is stopped within one substep, by a force that is the greater
 * the shorter that is, and gives nothing. Were that taken for a load, the count would feed on
 * itself. A force that lasts still raises the count, little by little. */
MATH real substeps_borne_out(const step_constants *k, real remembered, real overlap, real size)
{
    real before = wgreater(remembered, WIDE(SPARE_SUBSTEPS * (float)k->least_substeps));
    real shown = SPARE_SUBSTEPS * SQRT(overlap * winverse_or_zero(MOST_GIVE * size));
    return before * wgreater(shown, WIDE(PACE_CHANGE / k->fineness));
}

MATH float substeps_for_spin(const step_constants *k, vec3 angular)
{
    return lesser(k->dt * (1.0f / MOST_TURN) * SQRT(vec3_dot(angular, angular)), 0x1p20f);
}

MATH real impact_speed(const step_constants *k, real acceleration, real size)
{
    real never = WIDE(NO_IMPACT);
    real speed = wgreater(IMPACT_STEPS * k->dt * acceleration, MOST_GIVE * k->inverse_dt * size);
    return k->absorbs ? wlesser(speed, never) : never;
}

/* What a step makes of a warm start's pace. */
typedef struct recalled_pace {
    real substeps; /* 0 for none. Fewer than the least means that this step is shorter than those
                      before. */
    real force_share;
} recalled_pace;

/* A force holds more energy in a softer constraint. So where the cap keeps this step from the pace,
 * the force is cut down to the same energy, and beyond twice the cap it is dropped. */
MATH recalled_pace recall_pace(const step_constants *k, real pace)
{
    real zero = WIDE(0.0f), substeps = k->dt * winverse_or_zero(pace),
         most = WIDE((float)k->most_substeps);
    real share = wlesser(PACE_CHANGE * k->inverse_dt * most * pace, WIDE(1.0f)), whole = WIDE(1.0f);
    mask dropped = substeps > 2.0f * most;
    recalled_pace made = {PICK(dropped, zero, substeps),
                          PICK(dropped, zero, PICK(substeps > most, share, whole))};
    return made;
}

/* The size to go by where bodies that cannot turn give no other. */
MATH float usual_size(const step_constants *k)
{
    return k->max_push_speed * (1.0f / 6.0f);
}

/* The squared radius of gyration, or 0 for a body that cannot both move and turn. */
MATH real squared_radius(wvec3 inverse_mass, wsym3 inverse_inertia)
{
    return (inverse_mass.x + inverse_mass.y + inverse_mass.z) *
           winverse_or_zero(wsym3_trace(inverse_inertia));
}

/* What to demand for a constraint that has a least count of its own. */
MATH real with_own_least(const step_constants *k, real needed, real least)
{
    real raised = wgreater(needed * wgreater(least / USUAL_SUBSTEPS, WIDE(1.0f)), least);
    return PICK(least > (float)k->least_substeps, raised / k->fineness, needed);
}

/* From the greatest of an island's demands. A step much shorter than the pace may only halve it, or
 * the errors of longer steps would be pushed out all at once. */
MATH real wanted_substeps(const step_constants *k, real needed, real remembered)
{
    real least = WIDE((float)k->least_substeps),
         before = PICK(remembered > 0.0f, remembered, least);
    needed *= k->fineness;
    needed = PICK(needed > SPARE_SUBSTEPS * least, needed,
                  wlesser(needed, least * (1.0f / SPARE_SUBSTEPS)));
    needed = PICK(2.0f * before < least, wlesser(needed, 2.0f * before), needed);
    real aim = wgreater(wlesser(before, SPARE_SUBSTEPS * needed), least);
    real kept = wclamped(aim, before * (1.0f / PACE_CHANGE), before * PACE_CHANGE);
    return wlesser(wgreater(needed, kept), WIDE((float)k->most_substeps));
}

typedef struct island_step {
    float inverse_h, push_rate, least_frequency;
    u32 substeps;
} island_step;

/* A soft contact is stiff in proportion to the lighter body's mass, so a heavy load would crush it.
 * Once an island needs twice the least substeps, its springs stiffen with them. */
MATH island_step step_of_island(const step_constants *k, float wanted)
{
    u32 whole = (u32)(wanted + 15.0f / 16.0f); /* the rounding of a pace must not cost a substep */
    whole = whole < k->least_substeps ? k->least_substeps : whole;
    float inverse_h = (float)whole * k->inverse_dt, share = wanted / (float)whole;
    island_step made = {inverse_h,
                        k->push_share * share * share * lane_float(fade_of(WIDE((float)whole)), 0) *
                            inverse_h,
                        0.5f * k->inverse_dt * (wanted - 2.0f * (float)k->least_substeps), whole};
    return made;
}

/* The substep that the velocities come from, given what is remembered. */
MATH float last_substep_of(const step_constants *k, float remembered)
{
    return k->dt / (remembered >= (float)k->least_substeps
                        ? (float)step_of_island(k, remembered).substeps
                    : remembered > 0.0f ? remembered
                                        : (float)k->least_substeps);
}

/* A step much shorter than the pace stops leftover speeds with huge forces, which would throw the
 * bodies apart as the warm start of the next long one. So it moves the carried forces only this
 * share of the way. */
MATH real share_of_new_force(const step_constants *k, real wanted)
{
    return wlesser(wanted * (1.0f / (float)k->least_substeps), WIDE(1.0f));
}

#endif
