/* A pass's work on a typed joint, and on one of its elements. The locked axes are solved exactly,
 * and the elements in turn, each with the locked axes holding. */
#ifndef B3SOLVER_PHYSICS_JOINT_H
#define B3SOLVER_PHYSICS_JOINT_H

#include "physics/joint_records.h"

typedef struct joint_news {
    real speed; /* of an impact that is due; in PASS_IMPACT, how much a speed was changed */
    mask bounces;
} joint_news;

/* Brings the joint up to date with the latest move. Returns how far its elements must follow. */
MATH axis_values joint_follow(const row_time *t, typed_joint *joint, const contact_body *a,
                              const contact_body *b)
{
    mask behind = has_marks(joint->header.marks, MARK_MOVED);
    axis_values moved = joint_rates(&joint->now.jacobian, move_of(a), move_of(b));
    axis_values *position = &joint->travel.position;
    EACH_AXIS (i) {
        moved.of[i] = FMA(t->h, joint->bias.bend.of[i], moved.of[i]);
        position->of[i] = PICK(behind, position->of[i] + moved.of[i], position->of[i]);
    }
    joint->header.marks = with_marks(joint->header.marks, MARK_MOVED, NO_LANE);
    return moved;
}

MATH wrench total_with(const typed_joint *joint, const axis_values *impulses, real share)
{
    wrench more = wrench_on_b(&joint->now.jacobian, impulses, share);
    wrench sum = {wvec3_add(joint->load.total.force, more.force),
                  wvec3_add(joint->load.total.torque, more.torque)};
    return sum;
}

/* Adds it where the joint has the mark, which it then loses. */
MATH void add_to_total(typed_joint *joint, u32 mark, const joint_impulse *impulse)
{
    real marks = joint->header.marks;
    mask lanes = has_marks(marks, mark);
    wrench sum = total_with(joint, &impulse->axes, impulse->share), *total = &joint->load.total;
    total->force = wvec3_select(lanes, sum.force, total->force);
    total->torque = wvec3_select(lanes, sum.torque, total->torque);
    joint->header.marks =
        with_marks(with_marks(marks, mark, NO_LANE), MARK_STRAINED,
                   has_marks(marks, MARK_STRAINED) or (lanes and impulse->share < 1.0f));
}

MATH joint_impulse no_impulse(void)
{
    joint_impulse none = {no_values(), WIDE(1.0f), WIDE(0.0f)};
    return none;
}

/* A joint that has no MARK_IMPACT holds no impact, so all are left with none. */
MATH void joint_settle_impact(typed_joint *joint)
{
    add_to_total(joint, MARK_IMPACT, &joint->impact);
    joint->impact = no_impulse();
}

/* Adds a finished substep to the total, after any impact. A joint that could not give it all breaks
 * here. */
MATH void joint_tally(typed_joint *joint)
{
    joint_header *header = &joint->header;
    add_to_total(joint, MARK_CLOSED, &joint->impulse);
    mask breaks = has_marks(header->marks, MARK_STRAINED);
    if (!ANY(breaks))
        return;
    header->marks = PICK(breaks, bits_real(WIDE_WORD(MARK_BROKEN)), header->marks);
    header->traits =
        PICK(breaks, with_marks(header->traits, TRAITS_LOCKED, NO_LANE), header->traits);
    header->element_count = only_in(not breaks, header->element_count);
    EACH_AXIS (i)
        joint->impulse.axes.of[i] = only_in(not breaks, joint->impulse.axes.of[i]);
    joint->impulse.share = PICK(breaks, WIDE(1.0f), joint->impulse.share);
}

MATH real share_within(real most, wvec3 before, wvec3 after)
{
    real from = wvec3_length(before), to = wvec3_length(after);
    return PICK(most > 0.0f and to > most,
                wclamped((most - from) * winverse_or_zero(to - from), WIDE(0.0f), WIDE(0.999999f)),
                WIDE(1.0f));
}

/* The share of these impulses that keeps the step's total within the joint's strength. */
MATH real bearable_share(const typed_joint *joint, const axis_values *impulses)
{
    const joint_load *load = &joint->load;
    wrench sum = total_with(joint, impulses, WIDE(1.0f));
    return wlesser(share_within(load->most_impulse, load->total.force, sum.force),
                   share_within(load->most_angular_impulse, load->total.torque, sum.torque));
}

/* Gives the bodies what a joint that is about to break held back, or with a `sign` of -1 takes that
 * from them. */
MATH void push_the_rest(const joint_jacobian *j, mask lanes, const joint_impulse *impulse,
                        float sign, contact_body *a, contact_body *b)
{
    mask strained = lanes and impulse->share < 1.0f;
    if (!ANY(strained))
        return;
    contact_body pushed_a = *a, pushed_b = *b;
    joint_push(j, &impulse->axes, sign * (1.0f - impulse->share), &pushed_a, &pushed_b);
    set_velocity(a, strained, wvelocity_of(&pushed_a));
    set_velocity(b, strained, wvelocity_of(&pushed_b));
}

/* The velocities are those of the latest substep, and so of its middle. Before the first, that lies
 * behind the pose. */
MATH axis_values joint_speeds(const typed_joint *joint, bool behind, const contact_body *a,
                              const contact_body *b)
{
    axis_values speeds = joint_rates(&joint->now.jacobian, wvelocity_of(a), wvelocity_of(b));
    EACH_AXIS (i)
        speeds.of[i] = FMA(joint->bias.bend.of[i], WIDE(behind ? -1.0f : 1.0f), speeds.of[i]);
    return speeds;
}

MATH real fastest_locked(const typed_joint *joint, const axis_values *speeds)
{
    real fastest = WIDE(0.0f);
    EACH_AXIS (i) {
        mask acts =
            is_locked(joint->header.traits, i) and joint->now.block.lower[in_block(i, i)] != 0.0f;
        real speed = i < FIRST_ANGLE ? ABS(speeds->of[i]) : ABS(speeds->of[i]) * joint->header.size;
        fastest = wgreater(only_in(acts, speed), fastest);
    }
    return fastest;
}

MATH real element_speed(const joint_element *element, const axis_values *speeds)
{
    return along_element(element, speeds) - element->law.fixed.target;
}

/* Finds whether the locked axes have an impact. */
MATH joint_news joint_look(const typed_joint *joint, const axis_values *speeds)
{
    real fastest = fastest_locked(joint, speeds);
    joint_news news = {only_in(fastest > joint->travel.impact_speed, fastest), NO_LANE};
    return news;
}

/* Finds whether a limit has an impact within `time`, and whether it bounces in that. */
MATH void element_look(const step_constants *k, const typed_joint *joint, joint_element *element,
                       const axis_values *speeds, real time, bool may_bounce, joint_news *news)
{
    real speed = only_in(is_limit(element),
                         row_arrival(&element->law, element_speed(element, speeds), time));
    mask bounces =
        lanes_if(may_bounce) and element->aims.given > 0.0f and speed > k->bounce_threshold;
    element->aims.least = only_in(bounces, WIDE(-1.0f));
    news->speed = wgreater(speed * length_of_element(&joint->header, element), news->speed);
    news->bounces = news->bounces or bounces;
}

/* Poisson's law, as for a manifold. Returns whether it bounces. */
MATH mask element_aim_rebound(joint_element *element)
{
    element_aims *aims = &element->aims;
    mask bounces = aims->least < 0.0f;
    aims->least = PICK(bounces, (1.0f + aims->given) * element->law.sums.impact, aims->least);
    return bounces;
}

/* A limit that bounces stops where it is, as if it had no gap, and then gives back. */
MATH real element_impact(step_pass pass, const row_time *t, float over, joint_element *element,
                         real speed)
{
    row_law *law = &element->law;
    real before = law->sums.impact, change = row_impact(t, over, pass.substep == 0, law, speed);
    mask bounces = element->aims.least != 0.0f;
    real next = wgreater(FMA(-over * winverse_or_zero(law->fixed.response), speed, before),
                         wgreater(element->aims.least, WIDE(0.0f)));
    law->sums.impact = PICK(bounces, next, law->sums.impact);
    return PICK(bounces, next - before, change);
}

/* For the locked axes, the impulses that stop them; for the others, their speeds after that. */
MATH axis_values hold_locked(const typed_joint *joint, const axis_values *speeds, float over)
{
    real traits = joint->header.traits;
    axis_values result;
    EACH_AXIS (i)
        result.of[i] = only_in(not is_locked(traits, i), speeds->of[i]);
    EACH_AXIS (n) {
        real speed = only_in(is_locked(traits, n), speeds->of[n]);
        EACH_AXIS (i)
            result.of[i] = FMA(joint->now.block.lower[in_block(n, i)], speed, result.of[i]);
    }
    EACH_AXIS (i)
        result.of[i] = PICK(is_locked(traits, i), result.of[i] * over, result.of[i]);
    return result;
}

/* Adds what more of an element's impulse does to what hold_locked gave. */
MATH void hold_against(const typed_joint *joint, const joint_element *element, mask lanes,
                       real more, axis_values *result)
{
    axis_values own = block_row_at(&joint->now.block, element->role.axis),
                second = block_row(&joint->now.block, CONE_AXIS + 1);
    real of_own = element->role.weight * more, of_second = element->role.cone_weight * more;
    EACH_AXIS (i)
        result->of[i] =
            PICK(lanes, FMA(own.of[i], of_own, FMA(second.of[i], of_second, result->of[i])),
                 result->of[i]);
}

#endif
