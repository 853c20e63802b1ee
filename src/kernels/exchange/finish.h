/* What a caller may ask for once the results are stored: that its bodies are moved, and the status
 * of each. The constraints are spent by then, so this works in the pool. */
#ifndef B3SOLVER_EXCHANGE_FINISH_H
#define B3SOLVER_EXCHANGE_FINISH_H

#include "exchange/faults.h"

/* The kernel's values, in the order of its launches. */
#define FINISH_MOVE 0u   /* also clears what the next gathers in */
#define FINISH_GATHER 1u /* what each body and unit tells its island and its world */
#define FINISH_SPREAD 2u

/* A body's farthest part is about this many radii of gyration from its centre. */
#define GYRATIONS_TO_SURFACE 2.0f

/* A word a body: BODY_BAD_LINK, and at an island's root this if any of its bodies is not
 * at rest. */
#define MARK_RESTLESS 0x100u
#define BODY_MARKS(view) POOL(view, u32, degrees)
/* A hash table with a body of each bad world. */
#define BAD_WORLDS(view) POOL(view, u32, cell_table)

/* ---- Moving ---------------------------------------------------------------------------------- */

MATH float clean(float value)
{
    return value + 0.0f; /* see finite_bits */
}

/* A locked axis is the world's, and a sphere's inertia keeps its bits. */
MATH void turn_world_inertia(GLOBAL u32 *words, quaternion turn)
{
    fquad middle = load_quad(words, 1), last = load_quad(words, 2);
    bool is_round = middle.z == middle.w && middle.z == last.x && last.y == 0.0f &&
                    last.z == 0.0f && last.w == 0.0f;
    if (is_round || middle.z == 0.0f || middle.w == 0.0f || last.x == 0.0f)
        return;
    sym3 m = turned_inertia(quad_make(turn.axis, turn.w), vec3_make(middle.z, last.y, last.z),
                            vec3_make(last.y, middle.w, last.w), vec3_make(last.z, last.w, last.x));
    fquad first = {middle.x, middle.y, m.xx, m.yy},
          second = {m.zz, clean(m.xy), clean(m.xz), clean(m.yz)};
    store_quad(words, 1, first);
    store_quad(words, 2, second);
}

MATH void move_caller_body(const solve_view *view, u32 body)
{
    body_state state = load_body(view, body);
    pose_change pose = pose_change_out(view, body, cause_of_body(view, body, &state));
    GLOBAL u32 *words = body_words(&view->caller, body);
    vec3 way = pose.translation, axis = pose.rotation.axis;
    fquad place = load_quad(words, 0);
    if (way.x != 0.0f || way.y != 0.0f || way.z != 0.0f)
        store_quad(words, 0,
                   quad_make(vec3_add(vec3_add(quad_xyz(place), way), vec3_zero()), place.w));
    if (axis.x == 0.0f && axis.y == 0.0f && axis.z == 0.0f)
        return;
    if (view->caller.orientations) {
        body_spin spin = spin_as_given(&view->caller, body);
        quaternion q = unit_quaternion(quaternion_times(pose.rotation, spin.rotation));
        store_quad(view->caller.orientations, (size_t)body * NATIVE_ORIENTATION_QUADS,
                   quad_make(vec3_add(q.axis, vec3_zero()), clean(q.w)));
        if (has_own_inertia(&spin))
            return;
    }
    turn_world_inertia(words, pose.rotation);
}

/* ---- Statuses -------------------------------------------------------------------------------- */

/* Whether the body's world is in the table. With `adds` it is afterwards. */
MATH bool find_bad_world(const solve_view *view, u32 body, bool adds)
{
    u32 size = view->setup->table_size, world = body_world(&view->caller, body);
    for (u32 at = hash_below(mixed(0, world), size);; at = at + 1 == size ? 0 : at + 1) {
        GLOBAL u32 *place = BAD_WORLDS(view) + at;
        u32 found = adds ? shared_compare_swap(place, NONE, body) : *place;
        if (found == NONE || body_world(&view->caller, found) == world)
            return found != NONE;
    }
}

MATH bool is_moving_body(const solve_view *view, u32 body)
{
    return (SCRATCH(view, u32, kinds)[body] & KIND_FIXED) == 0;
}

/* A body with no units is an island of its own. */
MATH u32 root_of_body(const solve_view *view, u32 body)
{
    u32 reference = SCRATCH(view, u32, body_islands)[body];
    return reference == NONE ? body : reference & LINK_BODY;
}

/* Overlap is pushed out with no velocity, so the way that it came counts too. */
MATH bool is_slow(const solve_view *view, const body_state *state, pose_change pose)
{
    const step_constants *k = &view->setup->step;
    vec3 m = state->inverse_mass;
    float gyration = SQRT((m.x + m.y + m.z) * inverse_or_zero(sym3_trace(state->inverse_inertia)));
    float reach = gyration > 0.0f ? GYRATIONS_TO_SURFACE * gyration : usual_size(k);
    float speed = FMA(reach, vec3_length(state->angular), vec3_length(state->linear));
    float way = FMA(2.0f * reach, vec3_length(pose.rotation.axis), vec3_length(pose.translation));
    return greater(speed, way * k->inverse_dt) <= view->setup->rest_speed;
}

/* A status is a quad: flags, island, still time, cause. A step of no time knows no islands, and
 * leaves what was found of them. */
MATH void gather_status(const solve_view *view, u32 body)
{
    fquad status = load_quad(view->caller.body_statuses, body);
    body_state state = load_body(view, body);
    u32 cause = cause_of_body(view, body, &state), flags = float_bits(status.x),
        root = float_bits(status.y);
    bool is_reset = flags & BODY_RESET;
    float still = status.z > 0.0f && !is_reset ? lesser(status.z, FLT_MAX) : 0.0f;
    if (moves_bodies(view)) {
        bool slow = cause == 0 && is_slow(view, &state, pose_change_out(view, body, cause));
        still = slow ? still + view->setup->step.dt : 0.0f;
        root = root_of_body(view, body);
        if (still < view->setup->rest_time &&
            !(shared_peek(BODY_MARKS(view) + root) & MARK_RESTLESS))
            shared_or(BODY_MARKS(view) + root, MARK_RESTLESS);
    }
    flags = cause != 0 ? BODY_LEFT_OUT : is_reset || moves_bodies(view) ? 0 : flags & BODY_AT_REST;
    if (cause != 0)
        find_bad_world(view, body, true);
    fquad next = {bits_float(flags),
                  bits_float(cause == 0 && is_moving_body(view, body) ? root : NONE), still,
                  bits_float(cause)};
    store_quad(view->caller.body_statuses, body, next);
}

/* A fixed body may be shared by all worlds, and says nothing of which is bad. */
MATH void blame_body(const solve_view *view, u32 body)
{
    if (body >= counts_of(view).bodies || !is_moving_body(view, body))
        return;
    shared_or(BODY_MARKS(view) + body, BODY_BAD_LINK);
    find_bad_world(view, body, true);
}

MATH void gather_unit_fault(const solve_view *view, u32 unit)
{
    if (SCRATCH(view, u8, causes)[unit] == 0)
        return;
    unit_ends ends = ends_of_unit(&view->caller, name_of(view, unit), 0);
    blame_body(view, ends.a);
    blame_body(view, ends.b);
}

MATH void spread_status(const solve_view *view, u32 body, bool all_are_bad)
{
    u32 flags = load_word(view->caller.body_statuses, 4 * (size_t)body) |
                (BODY_MARKS(view)[body] & BODY_BAD_LINK);
    if (moves_bodies(view) && !(BODY_MARKS(view)[root_of_body(view, body)] & MARK_RESTLESS))
        flags |= BODY_AT_REST;
    if (all_are_bad || (STATUS(view)->faults.any && find_bad_world(view, body, false)))
        flags |= BODY_BAD_WORLD;
    store_word(view->caller.body_statuses, 4 * (size_t)body, flags);
}

KERNEL(finish_bodies)
{
    problem_size count = counts_of(view);
    if (view->value == FINISH_MOVE) {
        bool clears = view->caller.body_statuses != 0;
        FOR_EACH (view, body, has_flag(view, SETUP_MOVES_BODIES) ? count.bodies : 0)
            move_caller_body(view, body);
        FOR_EACH (view, body, clears ? count.bodies : 0)
            BODY_MARKS(view)[body] = 0;
        FOR_EACH (view, at, clears && STATUS(view)->faults.any ? view->setup->table_size : 0)
            BAD_WORLDS(view)[at] = NONE;
    } else if (view->value == FINISH_GATHER) {
        FOR_EACH (view, body, count.bodies)
            gather_status(view, body);
        FOR_EACH (view, unit, STATUS(view)->faults.any ? count.units : 0)
            gather_unit_fault(view, unit);
    } else {
        bool overflowed = false;
        for (u32 kind = 0; kind < BAD_KINDS; kind++)
            overflowed = overflowed || records_past_capacity(view, kind) > 0;
        FOR_EACH (view, body, count.bodies)
            spread_status(view, body, overflowed);
    }
}

#endif
