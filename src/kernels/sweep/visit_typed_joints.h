/* A pass's visit to typed joints that lie side by side: loads what the pass needs, and stores what
 * it changed. */
#ifndef B3SOLVER_SWEEP_VISIT_TYPED_JOINTS_H
#define B3SOLVER_SWEEP_VISIT_TYPED_JOINTS_H

#include "physics/joint.h"
#include "sweep/joint_ends.h"
#include "sweep/place_joints.h"

/* The Jacobian and the bias are loaded. */
MATH void follow_joints(const solve_view *view, const row_time *t, const record_head *head,
                        joint_lanes at, typed_joint *joint, contact_body *a, contact_body *b)
{
    gather_move(view, head->a, t->h, a);
    gather_move(view, head->b, t->h, b);
    LOAD_JOINT(at, JOINT_TRAVEL, joint->travel);
    axis_values moved = joint_follow(t, joint, a, b);
    STORE_JOINT(at, JOINT_TRAVEL, joint->travel);
    STORE_JOINT(at, JOINT_HEADER, joint->header);
    for (u32 i = 0, count = element_count(joint); i < count; i++) {
        joint_lanes of = elements_at(at, joint, i);
        joint_element element = load_element(of, joint);
        row_follow(t, &element.law, along_element(&element, &moved));
        STORE_JOINT(of, OF_STATE, element.law.state);
    }
}

/* The Jacobian is loaded, and the caller stores the load. */
MATH void settle_joint_impacts(joint_lanes at, typed_joint *joint)
{
    LOAD_JOINT(at, JOINT_LOAD, joint->load);
    if (any_joint(at, joint->header.marks, MARK_IMPACT)) {
        LOAD_JOINT(at, JOINT_IMPACT, joint->impact);
        joint_settle_impact(joint);
        STORE_JOINT(at, JOINT_IMPACT, joint->impact);
    }
}

MATH void warm_joints(const solve_view *view, step_pass pass, const row_time *t,
                      const record_head *head, joint_lanes at, typed_joint *last, contact_body *a,
                      contact_body *b)
{
    settle_joint_impacts(at, last);
    joint_tally(last);
    STORE_JOINT(at, JOINT_LOAD, last->load);
    STORE_JOINT(at, JOINT_HEADER, last->header);

    /* On a CPU these copies lie in memory, which lets the originals stay in registers. */
    typed_joint joint;
    joint_lanes where = at;
    contact_body mass_a = *a, mass_b = *b;
    joint.header = last->header;
    joint.impulse = last->impulse;
    LOAD_JOINT(at, JOINT_TRAVEL, joint.travel);
    LOAD_JOINT(at, JOINT_BUILD, joint.build);
    joint_placing how;
    gather_end(view, &head->a, pass.substep, t, &how.a);
    gather_end(view, &head->b, pass.substep, t, &how.b);
    how.carried = pass.substep == 0 ? t->kept * t->h : t->kept;
    how.since = pass.substep == 0 ? WIDE(0.0f) : t->h;
    how.is_first = false;
    place_joints(&view->setup->step, &where, &joint, t, &how, &mass_a, &mass_b);
    joint_push(&joint.now.jacobian, &joint.impulse.axes, WIDE(1.0f), a, b);
}

MATH joint_news look_at_joints(const step_constants *k, step_pass pass, const row_time *t,
                               joint_lanes at, typed_joint *joint, const contact_body *a,
                               const contact_body *b)
{
    settle_joint_impacts(at, joint);
    joint->header.marks = with_marks(joint->header.marks, MARK_IMPACT | MARK_JOLTED, EVERY_LANE);
    STORE_JOINT(at, JOINT_LOAD, joint->load);
    STORE_JOINT(at, JOINT_HEADER, joint->header);
    LOAD_JOINT(at, JOINT_TRAVEL, joint->travel);
    axis_values speeds = joint_speeds(joint, pass.substep == 0, a, b);
    joint_news news = joint_look(joint, &speeds);
    for (u32 i = 0, count = element_count(joint); i < count; i++) {
        joint_lanes of = elements_at(at, joint, i);
        joint_element element = load_element(of, joint);
        LOAD_JOINT(of, OF_AIMS, element.aims);
        row_settle_impact(&element.law, t);
        element_look(k, joint, &element, &speeds, t->h, pass.round + 1 < k->impact_rounds, &news);
        STORE_JOINT(of, OF_SUMS, element.law.sums);
        STORE_JOINT(of, OF_AIMS, element.aims);
    }
    return news;
}

/* Returns which have a limit that bounces. */
MATH mask aim_joint_rebounds(joint_lanes at, const typed_joint *joint)
{
    mask bounces = NO_LANE;
    for (u32 i = 0, count = element_count(joint); i < count; i++) {
        joint_lanes of = elements_at(at, joint, i);
        joint_element element = {0};
        LOAD_JOINT(of, OF_SUMS, element.law.sums);
        LOAD_JOINT(of, OF_AIMS, element.aims);
        mask own = element_aim_rebound(&element);
        bounces = bounces or own;
        STORE_JOINT(of, OF_AIMS, element.aims);
    }
    return bounces;
}

/* Returns the speed of an impact that is due. */
MATH real close_joints(const row_time *t, joint_lanes at, typed_joint *joint,
                       const axis_values *speeds)
{
    real due = WIDE(0.0f);
    for (u32 i = 0, count = element_count(joint); i < count; i++) {
        joint_lanes of = elements_at(at, joint, i);
        joint_element element = load_element(of, joint);
        due = wgreater(row_close_substep(&element.law, t, element_speed(&element, speeds)), due);
        STORE_JOINT(of, OF_STATE, element.law.state);
    }
    joint->header.marks = with_marks(joint->header.marks, MARK_MOVED | MARK_CLOSED, EVERY_LANE);
    STORE_JOINT(at, JOINT_HEADER, joint->header);
    return due;
}

/* `result` is from hold_locked, and is kept up to date. Returns the change of each axis's impulse,
 * and in PASS_IMPACT raises `stirred`. */
MATH axis_values solve_elements(const step_constants *k, step_pass pass, const row_time *t,
                                joint_lanes at, const typed_joint *joint, axis_values *result,
                                real *stirred)
{
    axis_values change = no_values();
    for (u32 turn = 0, count = element_count(joint); turn < count; turn++) {
        joint_lanes of = elements_at(at, joint, pass.flags & SWEEP_BACK ? count - 1 - turn : turn);
        joint_element element = load_element(of, joint);
        real speed = element_speed(&element, result), more;
        if (pass.kind == PASS_IMPACT) {
            LOAD_JOINT(of, OF_AIMS, element.aims);
            more = element_impact(pass, t, over_relaxation(k, pass), &element, speed);
            real own = row_stir(&element.law, more) * length_of_element(&joint->header, &element);
            *stirred = wgreater(only_in(of.lanes, own), *stirred);
        } else {
            more = row_solve(pass.kind == PASS_PUSH, t, &element.law, speed);
        }
        mask acts = of.lanes and more != 0.0f;
        if (!ANY(acts))
            continue;
        if (pass.kind == PASS_IMPACT)
            STORE_JOINT(of, OF_SUMS, element.law.sums);
        else
            STORE_JOINT(of, OF_STATE, element.law.state);
        add_along_element(&element, acts, more, &change);
        hold_against(joint, &element, acts, more, result);
    }
    EACH_AXIS (i)
        change.of[i] = PICK(is_locked(joint->header.traits, i), result->of[i], change.of[i]);
    return change;
}

/* Where the impulse is that the pass works on. */
MATH u32 impulse_part(step_pass pass)
{
    return pass.kind == PASS_IMPACT ? JOINT_IMPACT : JOINT_IMPULSE;
}

/* A visit of PASS_PUSH, PASS_RELAX or PASS_IMPACT. Returns joint_news.speed. */
MATH real solve_joints(const step_constants *k, step_pass pass, const row_time *t, joint_lanes at,
                       typed_joint *joint, contact_body *a, contact_body *b)
{
    const joint_jacobian *j = &joint->now.jacobian;
    joint_impulse *impulse = &joint->impulse;
    bool strikes = pass.kind == PASS_IMPACT;
    push_the_rest(j, at.lanes, impulse, 1.0f, a, b);
    axis_values speeds = joint_speeds(joint, strikes && pass.substep == 0, a, b);
    real stirred = strikes ? fastest_locked(joint, &speeds) : WIDE(0.0f);
    if (pass.kind == PASS_PUSH) {
        EACH_AXIS (i)
            speeds.of[i] += joint->bias.push.of[i];
    }
    axis_values result = hold_locked(joint, &speeds, strikes ? over_relaxation(k, pass) : 1.0f);
    axis_values change = solve_elements(k, pass, t, at, joint, &result, &stirred);
    EACH_AXIS (i)
        impulse->axes.of[i] += change.of[i];
    joint_push(j, &change, WIDE(1.0f), a, b);
    impulse->share = WIDE(1.0f);
    if (any_joint(at, joint->header.traits, TRAIT_BREAKS)) {
        LOAD_JOINT(at, JOINT_LOAD, joint->load);
        impulse->share = bearable_share(joint, &impulse->axes);
        push_the_rest(j, at.lanes, impulse, -1.0f, a, b);
    }
    STORE_JOINT(at, impulse_part(pass), *impulse);
    return pass.flags & SWEEP_CLOSES ? close_joints(t, at, joint, &result) : stirred;
}

/* Sets `news` in the joints' lanes. */
SHARED_CODE void visit_typed_joints(const solve_view *restrict view, step_pass pass,
                                    const row_time *restrict t, const record_head *restrict head,
                                    const joint_lanes *where, joint_news *news)
{
    const step_constants *k = &view->setup->step;
    joint_lanes at = *where;
    typed_joint joint = {0};
    contact_body a, b;
    LOAD_JOINT(at, JOINT_HEADER, joint.header);
    if (aims_rebound(pass)) {
        mask bounces = aim_joint_rebounds(at, &joint);
        news->bounces = news->bounces or bounces;
        return;
    }
    LOAD_JOINT(at, impulse_part(pass), joint.impulse);
    LOAD_JOINT(at, JOINT_BIAS, joint.bias);
    gather_split_bodies(view, head, PICK(at.lanes, head->detail, WIDE_WORD(0)), &a, &b);
    load_matrices(at, JACOBIAN_QUADS, &joint);
    at.lanes = at.lanes and not has_marks(joint.header.marks, MARK_BROKEN);
    if (!ANY(at.lanes))
        return;
    if ((pass.flags & SWEEP_FOLLOWS) && any_joint(at, joint.header.marks, MARK_MOVED))
        follow_joints(view, t, head, at, &joint, &a, &b);

    joint_news own = {WIDE(0.0f), NO_LANE};
    if (pass.kind == PASS_WARM) {
        warm_joints(view, pass, t, head, at, &joint, &a, &b);
    } else {
        load_joint_quads(at, JOINT_MATRICES + JACOBIAN_QUADS,
                         QUADS_OF(joint_matrices) - JACOBIAN_QUADS,
                         (real *)&joint.now + 4 * JACOBIAN_QUADS);
        if (pass.kind == PASS_LOOK)
            own = look_at_joints(k, pass, t, at, &joint, &a, &b);
        else
            own.speed = solve_joints(k, pass, t, at, &joint, &a, &b);
    }
    leave_bodies(view, pass, head, at.lanes, &a, &b, &own.speed);
    news->speed = PICK(at.lanes, own.speed, news->speed);
    news->bounces = news->bounces or (at.lanes and own.bounces);
}

#endif
