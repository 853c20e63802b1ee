/* A pass's work on a typed joint. The locked axes are solved exactly, and the elements in turn,
 * each with the locked axes holding. */
#ifndef B3SOLVER_PHYSICS_JOINT_H
#define B3SOLVER_PHYSICS_JOINT_H

#include "physics/joint_records.h"

typedef struct joint_news {
    float speed; /* of an impact that is due; in PASS_IMPACT, how much a speed was changed */
    bool bounces;
} joint_news;

/* Brings the joint up to date with the latest move. */
MATH void joint_follow(const step_constants *k, const row_time *t, GLOBAL typed_joint *joint,
                       const joint_jacobian *jacobian, motion move_a, motion move_b)
{
    axis_values moved = joint_rates(jacobian, move_a, move_b);
    EACH_AXIS (i) {
        moved.of[i] = FMA(t->h, joint->bend.of[i], moved.of[i]);
        joint->position.of[i] += moved.of[i];
    }
    for (u32 i = 0; i < joint->element_count; i++) {
        joint_element element = joint->elements[i];
        row_follow(k, t, &element.law, along_element(&element, &moved));
        joint->elements[i].law.state = element.law.state;
    }
    joint->marks &= ~MARK_MOVED;
}

MATH wrench total_with(GLOBAL const typed_joint *joint, const joint_jacobian *jacobian,
                       const axis_values *impulses, float share)
{
    wrench more = wrench_on_b(jacobian, impulses, share);
    wrench sum = {vec3_add(joint->total.force, more.force),
                  vec3_add(joint->total.torque, more.torque)};
    return sum;
}

MATH void add_to_total(GLOBAL typed_joint *joint, const joint_jacobian *jacobian,
                       joint_impulse impulse)
{
    joint->total = total_with(joint, jacobian, &impulse.axes, impulse.share);
    joint->marks |= impulse.share < 1.0f ? MARK_STRAINED : 0;
}

MATH joint_impulse no_impulse(void)
{
    joint_impulse none = {axis_values_of(vec3_zero(), vec3_zero()), 1.0f};
    return none;
}

MATH void joint_settle_impact(GLOBAL typed_joint *joint, const joint_jacobian *jacobian)
{
    if (joint->marks & MARK_IMPACT) {
        add_to_total(joint, jacobian, joint->impact);
        joint->impact = no_impulse();
        joint->marks &= ~MARK_IMPACT;
    }
}

/* Adds what is finished to the total. A joint that could not give it all breaks here. */
MATH void joint_tally(GLOBAL typed_joint *joint, const joint_jacobian *jacobian)
{
    joint_settle_impact(joint, jacobian);
    if (joint->marks & MARK_CLOSED)
        add_to_total(joint, jacobian, joint->impulse);
    joint->marks &= ~MARK_CLOSED;
    if (joint->marks & MARK_STRAINED) {
        joint->marks = MARK_BROKEN;
        joint->impulse = no_impulse();
        joint->locked = joint->element_count = 0;
    }
}

/* Before the joint is placed anew, which fades the carried impulses. */
MATH void joint_open_substep(GLOBAL typed_joint *joint, const joint_jacobian *jacobian,
                             const row_time *t)
{
    joint_tally(joint, jacobian);
    for (u32 i = 0; i < joint->element_count; i++) {
        row_law law = joint->elements[i].law;
        row_settle_impact(&law, t);
        law.state.marks &= ~MARK_CLOSED;
        joint->elements[i].law.state = law.state;
    }
}

MATH float share_within(float most, vec3 before, vec3 after)
{
    float from = vec3_length(before), to = vec3_length(after);
    return most > 0.0f && to > most
               ? clamped((most - from) * inverse_or_zero(to - from), 0.0f, 0.999999f)
               : 1.0f;
}

/* The share of these impulses that keeps the step's total within the joint's strength. */
MATH float bearable_share(GLOBAL const typed_joint *joint, const joint_jacobian *jacobian,
                          const axis_values *impulses)
{
    if (joint->most_impulse + joint->most_angular_impulse == 0.0f)
        return 1.0f;
    wrench sum = total_with(joint, jacobian, impulses, 1.0f);
    return lesser(share_within(joint->most_impulse, joint->total.force, sum.force),
                  share_within(joint->most_angular_impulse, joint->total.torque, sum.torque));
}

/* The velocities are those of the latest substep, and so of its middle. Before the first, that lies
 * behind the pose. */
MATH axis_values joint_speeds(GLOBAL const typed_joint *joint, const joint_jacobian *jacobian,
                              bool behind, const body_state *a, const body_state *b)
{
    axis_values speeds = joint_rates(jacobian, velocity_of(a), velocity_of(b));
    EACH_AXIS (i)
        speeds.of[i] += behind ? -joint->bend.of[i] : joint->bend.of[i];
    return speeds;
}

MATH float fastest_locked(GLOBAL const typed_joint *joint, const axis_values *speeds)
{
    float fastest = 0.0f;
    EACH_AXIS (i)
        if (is_locked(joint->locked, i) && joint->block.rows[i].of[i] != 0.0f)
            fastest = greater(ABS(speeds->of[i]) * length_of_axis(joint->size, i), fastest);
    return fastest;
}

MATH float element_speed(const joint_element *element, const axis_values *speeds)
{
    return along_element(element, speeds) - element->law.fixed.target;
}

/* Finds whether the joint has an impact within `time`, and which limits bounce in it. */
MATH joint_news joint_look(const step_constants *k, GLOBAL typed_joint *joint,
                           const axis_values *speeds, float time, bool may_bounce)
{
    float fastest = fastest_locked(joint, speeds);
    joint_news news = {fastest > joint->impact_speed ? fastest : 0.0f, false};
    for (u32 i = 0; i < joint->element_count; i++) {
        joint_element element = joint->elements[i];
        float speed = is_limit(&element)
                          ? row_arrival(&element.law, element_speed(&element, speeds), time)
                          : 0.0f;
        bool bounces = may_bounce && element.given > 0.0f && speed > k->bounce_threshold;
        joint->elements[i].least = bounces ? -1.0f : 0.0f;
        news.speed = greater(speed * length_of_axis(joint->size, element.axis), news.speed);
        news.bounces = news.bounces || bounces;
    }
    return news;
}

MATH joint_news joint_begin_impact(const step_constants *k, step_pass pass, const row_time *t,
                                   GLOBAL typed_joint *joint, const joint_jacobian *jacobian,
                                   const body_state *a, const body_state *b)
{
    joint_settle_impact(joint, jacobian);
    joint->marks |= MARK_IMPACT;
    for (u32 i = 0; i < joint->element_count; i++) {
        row_law law = joint->elements[i].law;
        row_settle_impact(&law, t);
        joint->elements[i].law.state = law.state;
    }
    axis_values speeds = joint_speeds(joint, jacobian, pass.substep == 0, a, b);
    return joint_look(k, joint, &speeds, t->h, pass.round + 1 < k->impact_rounds);
}

/* Poisson's law, as for a manifold. Returns whether any limit bounces. */
MATH bool joint_aim_rebound(GLOBAL typed_joint *joint)
{
    bool bounces = false;
    for (u32 i = 0; i < joint->element_count; i++) {
        GLOBAL joint_element *element = joint->elements + i;
        if (element->least < 0.0f) {
            element->least = (1.0f + element->given) * element->law.state.impact;
            bounces = true;
        }
    }
    return bounces;
}

/* A limit that bounces stops where it is, as if it had no gap, and then gives back. */
MATH float element_impact(step_pass pass, const row_time *t, float over, joint_element *element,
                          float speed)
{
    row_law *law = &element->law;
    if (element->least == 0.0f)
        return row_impact(t, over, pass.substep == 0, law, speed);
    float next =
        greater(FMA(-over * inverse_or_zero(law->fixed.response), speed, law->state.impact),
                greater(element->least, 0.0f));
    float change = next - law->state.impact;
    law->state.impact = next;
    return change;
}

/* Returns the speed of an impact that is due. */
MATH float joint_close_substep(GLOBAL typed_joint *joint, const row_time *t,
                               const axis_values *speeds)
{
    float due = 0.0f;
    for (u32 i = 0; i < joint->element_count; i++) {
        joint_element element = joint->elements[i];
        due = greater(row_close_substep(&element.law, t, element_speed(&element, speeds)), due);
        joint->elements[i].law.state.marks = element.law.state.marks;
    }
    joint->marks |= MARK_MOVED | MARK_CLOSED;
    return due;
}

/* For the locked axes, the impulses that stop them; for the others, their speeds after that. */
MATH axis_values hold_locked(GLOBAL const typed_joint *joint, const axis_values *speeds,
                             bool pushes, float over)
{
    axis_values result;
    EACH_AXIS (i)
        result.of[i] = is_locked(joint->locked, i) ? 0.0f : speeds->of[i];
    EACH_AXIS (n) {
        if (!is_locked(joint->locked, n))
            continue;
        float speed = pushes ? speeds->of[n] + joint->push.of[n] : speeds->of[n];
        EACH_AXIS (i)
            result.of[i] = FMA(joint->block.rows[n].of[i], speed, result.of[i]);
    }
    EACH_AXIS (i)
        result.of[i] *= is_locked(joint->locked, i) ? over : 1.0f;
    return result;
}

/* A visit of PASS_PUSH, PASS_RELAX or PASS_IMPACT. Returns joint_news.speed. */
MATH float joint_solve(const step_constants *k, step_pass pass, const row_time *t,
                       GLOBAL typed_joint *joint, const joint_jacobian *jacobian, body_state *a,
                       body_state *b)
{
    bool strikes = pass.kind == PASS_IMPACT;
    GLOBAL joint_impulse *kept = strikes ? &joint->impact : &joint->impulse;
    joint_impulse impulse = *kept;
    if (impulse.share < 1.0f)
        joint_push(jacobian, &impulse.axes, 1.0f - impulse.share, a, b);
    float over = strikes ? over_relaxation(k, pass) : 1.0f;
    axis_values speeds = joint_speeds(joint, jacobian, strikes && pass.substep == 0, a, b);
    float stirred = strikes ? fastest_locked(joint, &speeds) : 0.0f;
    axis_values result = hold_locked(joint, &speeds, pass.kind == PASS_PUSH, over);
    axis_values change = axis_values_of(vec3_zero(), vec3_zero());

    u32 count = joint->element_count;
    for (u32 turn = 0; turn < count; turn++) {
        u32 index = pass.flags & SWEEP_BACK ? count - 1 - turn : turn;
        joint_element element = joint->elements[index];
        float speed = element_speed(&element, &result);
        float more = strikes ? element_impact(pass, t, over, &element, speed)
                             : row_solve(k, pass.kind == PASS_PUSH, t, &element.law, speed);
        if (more == 0.0f)
            continue;
        joint->elements[index].law.state = element.law.state;
        stirred = greater(row_stir(&element.law, more) * length_of_axis(joint->size, element.axis),
                          stirred);
        add_along_element(&element, more, &change);
        EACH_AXIS (i)
            result.of[i] = FMA(joint->block.rows[element.axis].of[i], element.weight * more,
                               FMA(joint->block.rows[next_axis(&element)].of[i],
                                   element.next_weight * more, result.of[i]));
    }

    EACH_AXIS (i) {
        change.of[i] = is_locked(joint->locked, i) ? result.of[i] : change.of[i];
        impulse.axes.of[i] += change.of[i];
    }
    joint_push(jacobian, &change, 1.0f, a, b);
    impulse.share = bearable_share(joint, jacobian, &impulse.axes);
    if (impulse.share < 1.0f)
        joint_push(jacobian, &impulse.axes, impulse.share - 1.0f, a, b);
    *kept = impulse;
    if (strikes)
        return stirred;
    return pass.flags & SWEEP_CLOSES ? joint_close_substep(joint, t, &result) : 0.0f;
}

#endif
