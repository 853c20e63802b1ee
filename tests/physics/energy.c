/* Random mechanisms and piles gain no energy and no momentum, under any settings. The seeds are
 * fixed; B3SOLVER_TEST_SEEDS=FIRST,COUNT tries others. */
#include "rig.h"

#include <b3solver/bullet3.h>

#include <stdlib.h>

enum { CAPACITY = 600, STEPS = 90 };

typedef struct maker {
    rig r;
    test_rng rng;
} maker;

static double between(maker *m, double low, double high)
{
    return test_random_between(&m->rng, (float)low, (float)high);
}

static uint32_t below(maker *m, uint32_t limit)
{
    return test_random_below(&m->rng, limit);
}

static vector any_vector(maker *m, double size)
{
    double x = between(m, -size, size), y = between(m, -size, size);
    return vec(x, y, between(m, -size, size));
}

static vector any_direction(maker *m)
{
    vector v = any_vector(m, 1);
    return vec_scale(v, 1 / vec_length(v));
}

static vector position_of(const maker *m, uint32_t body)
{
    return vec_load(m->r.bodies[body].position);
}

static uint32_t any_box(maker *m, vector position, double greatest_mass)
{
    vector sides = vec_add(vec(0.6, 0.6, 0.6), any_vector(m, 0.4));
    return add_box(&m->r, position, sides, pow(greatest_mass, between(m, 0, 1)));
}

/* A point, an edge or a face. */
static void add_any_contact(maker *m, uint32_t a, uint32_t b, vector normal, bool elastic)
{
    vector along = vec_cross(normal, any_direction(m));
    along = vec_scale(along, between(m, 0.1, 0.5) / vec_length(along));
    uint32_t index = add_face(&m->r, a, b, between(m, 0.2, 0.5), along, vec_cross(along, normal));
    b3solver_contact *contact = &m->r.contacts[index];
    contact->point_count = below(m, 2) ? 4 : 1 + below(m, 3);
    contact->friction = below(m, 4) ? (float)between(m, 0, 1) : 0;
    contact->restitution = elastic ? fminf((float)between(m, 0, 1.3), 1) : 0;
    set_gap(&m->r, index, below(m, 3) ? 0 : between(m, 0, 0.05));
    m->r.surfaces[index].rolling_friction = m->r.surfaces[index].spin_friction =
        below(m, 2) ? 0.05f : 0;
}

/* A pin or a weld, with some of its rows made into springs, dampers, limits or friction. */
static void add_any_joint(maker *m, uint32_t a, uint32_t b)
{
    vector middle = b == GROUND ? position_of(m, a)
                                : vec_scale(vec_add(position_of(m, a), position_of(m, b)), 0.5);
    uint32_t first = add_pin(&m->r, a, b, vec_add(middle, any_vector(m, 0.3)), below(m, 2));
    for (b3solver_row *row = &m->r.rows[first]; row < m->r.rows + m->r.row_count; row++) {
        uint32_t kind = below(m, 12);
        if (kind == 0 || kind == 1)
            row->stiffness = (float)pow(10, between(m, 1, 8));
        if (kind == 1 || kind == 2)
            row->damping = (float)pow(10, between(m, 0, 5));
        if (kind == 3) {
            row->lower_impulse = 0;
            row->position_error = below(m, 2) ? 0 : (float)between(m, 0, 0.05);
        }
        if (kind == 4) {
            row->flags = B3SOLVER_ROW_VELOCITY_ONLY;
            row->upper_impulse = (float)pow(10, between(m, -2, 2));
            row->lower_impulse = -row->upper_impulse;
        }
    }
}

/* Bullet3's records have gravity in their velocities, where a bounce cannot tell it from
 * the rest. */
static bool any_bounces(maker *m, bool has_gravity)
{
    return below(m, 3) == 0 && !(has_gravity && m->r.through_bullet3);
}

/* A tree, a hub that may be crowded, or either with loops. */
static void make_mechanism(maker *m, bool anchored)
{
    bool hub = below(m, 3) == 0, elastic = any_bounces(m, anchored);
    uint32_t count = 2 + below(m, hub ? 50 : 14),
             contact_share = m->r.through_bullet3 ? 3 : below(m, 4);
    double greatest_mass = pow(10, below(m, 4));
    any_box(m, vec(0, 0, 0), greatest_mass);
    for (uint32_t i = 1, links = count + below(m, 2) * count / 2; i < links; i++) {
        uint32_t b = hub && below(m, 8) ? 0 : below(m, i < count ? i : count - 1);
        uint32_t a = i < count
                         ? any_box(m, vec_add(position_of(m, b), any_direction(m)), greatest_mass)
                         : b + 1 + below(m, count - 1 - b);
        if (below(m, 3) < contact_share)
            add_any_contact(m, a, b, any_direction(m), elastic);
        else
            add_any_joint(m, a, b);
    }
    for (uint32_t i = 0; anchored && i < count; i += 1 + below(m, count)) {
        if (contact_share == 3)
            add_any_contact(m, i, GROUND, UP, elastic);
        else
            add_any_joint(m, i, GROUND);
    }
    double speed = pow(10, between(m, -2, 0.7));
    for (uint32_t i = 0; i < count; i += 1 + below(m, 4)) {
        vector linear = any_vector(m, speed);
        set_velocity(&m->r, i, linear, any_vector(m, fmin(speed, 1)));
    }
}

/* Layers in which each box rests on a few of the layer below. A `crashing` one has unlike masses,
 * and lands at once. */
static void make_pile(maker *m, bool crashing)
{
    uint32_t width = 1 + below(m, 5), count = width * (1 + below(m, 8));
    double greatest_mass = pow(10, crashing ? 1 + below(m, 3) : below(m, 4));
    double fall = crashing || below(m, 2) ? between(m, crashing, 5) : 0;
    bool elastic = any_bounces(m, true);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t layer = i / width;
        any_box(m, vec(0.3 * (i % width), layer + 0.5, 0), greatest_mass);
        set_velocity(&m->r, i, vec(0, -fall, 0), NO_SPIN);
        for (uint32_t supports = 1 + below(m, 3); supports > 0; supports--)
            add_any_contact(m, i, layer ? (layer - 1) * width + below(m, width) : GROUND, UP,
                            elastic);
    }
}

static void choose_settings(maker *m)
{
    static const uint32_t substeps[] = {4, 4, 4, 1, 2, 9};
    b3solver_params *params = &m->r.params;
    params->substeps = substeps[below(m, COUNT_OF(substeps))];
    params->max_substeps = below(m, 3) ? 0 : params->substeps;
    params->iterations = below(m, 2) ? 0 : 1 + below(m, 3);
    params->contact_hertz = below(m, 6) ? 0 : (float)between(m, 5, 200);
    params->joint_hertz = below(m, 6) ? 0 : (float)between(m, 5, 200);
    m->r.has_surfaces = below(m, 3) == 0;
}

/* Returns the most energy that it ever had beyond that at the start, as a share of the most that
 * was ever in play. */
static double run(maker *m, bool is_free)
{
    rig *r = &m->r;
    totals start = totals_of(r);
    double mass = 0, in_play = start.kinetic, gained = 0;
    for (uint32_t i = 0; i < r->body_count; i++)
        mass += 1 / (double)r->bodies[i].inverse_mass[0];
    in_play += mass * vec_length(vec_load(r->params.gravity)) * GIVE;
    double rounding = sqrt(2 * mass * start.kinetic) * STEPS * ROUNDING;
    bool uneven = below(m, 3) == 0;
    for (int step = 0; step < STEPS; step++) {
        r->params.dt = (float)(uneven ? DT * pow(2, between(m, below(m, 8) ? -2 : -10, 1)) : DT);
        rig_step(r, 1);
        totals now = totals_of(r);
        in_play = fmax(in_play, now.kinetic);
        double excess = (now.kinetic + now.potential - start.kinetic) / in_play;
        gained = excess <= gained ? gained : excess;
        if (is_free) {
            assert_vector(now.momentum, start.momentum, rounding);
            assert_vector(now.spin, start.spin, 5 * rounding);
        }
    }
    return gained;
}

/* But for scaled masses, which keep neither. */
static void give_materials(maker *m)
{
    m->r.has_materials = true;
    for (b3solver_material *to = m->r.materials; to < m->r.materials + m->r.contact_count; to++) {
        vec_store(to->friction_direction, any_vector(m, below(m, 2)));
        to->friction_along = below(m, 4) ? (float)between(m, 0, 1) : 0;
        to->stiffness = below(m, 2) ? (float)pow(10, between(m, 2, 9)) : 0;
        to->damping = below(m, 3) ? 0 : (float)pow(10, between(m, 0, 5));
        to->max_impulse = below(m, 4) ? 0 : (float)pow(10, between(m, 0, 3));
    }
}

/* From this seed on, contacts have materials. */
enum { MATERIAL_SEEDS = 1000000 };

typedef enum scene_kind { FREE_MECHANISM, HUNG_MECHANISM, PILE } scene_kind;

static bool gains_nothing(void **state, scene_kind kind, bool through_bullet3, uint32_t seed)
{
    maker m = {rig_create(state, CAPACITY), {seed * 8 + kind}};
    bool cached = through_bullet3 && seed % 4 != 0;
    m.r.through_bullet3 = through_bullet3;
    assert_ok(m.r.solver, b3solver_enable_bullet3_cache(m.r.solver, cached));
    choose_settings(&m);
    if (through_bullet3 && !cached) /* it then keeps the speed of a push, as Bullet3 does */
        m.r.params.max_push_speed = 0;
    if (kind == PILE)
        make_pile(&m, false);
    else
        make_mechanism(&m, kind == HUNG_MECHANISM);
    if (seed >= MATERIAL_SEEDS)
        give_materials(&m);
    m.r.params.gravity[1] = kind == FREE_MECHANISM ? 0 : (float)-G;
    double gained = run(&m, kind == FREE_MECHANISM);
    assert_ok(m.r.solver, b3solver_enable_bullet3_cache(m.r.solver, 0));
    rig_destroy(&m.r);
    if (!(gained <= STEPS * ROUNDING))
        print_error("seed %u gains %.3g of its energy\n", (unsigned)seed, gained);
    return gained <= STEPS * ROUNDING;
}

/* A device gives the host's bits, and is slower on problems so small. */
static void try_seeds(void **state, scene_kind kind, bool through_bullet3, uint32_t base,
                      uint32_t count)
{
    test_seeds seeds = test_choose_seeds(b3solver_get_queue(*state) ? count / 10 : count);
    uint32_t failures = 0;
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++)
        failures += !gains_nothing(state, kind, through_bullet3, base + seed);
    assert_int_equal(failures, 0);
}

static void free_mechanisms_gain_nothing(void **state)
{
    try_seeds(state, FREE_MECHANISM, false, 0, 100);
}

static void hung_mechanisms_gain_nothing(void **state)
{
    try_seeds(state, HUNG_MECHANISM, false, 0, 40);
}

static void piles_gain_nothing(void **state)
{
    try_seeds(state, PILE, false, 0, 40);
}

static void nor_does_anything_through_bullet3s_entry(void **state)
{
    for (scene_kind kind = FREE_MECHANISM; kind <= PILE; kind++)
        try_seeds(state, kind, true, 0, 40);
}

static void nor_do_contacts_with_materials(void **state)
{
    for (scene_kind kind = FREE_MECHANISM; kind <= PILE; kind++)
        try_seeds(state, kind, false, MATERIAL_SEEDS, 30);
}

/* Each gains energy without one of the rules of physics/substeps.h for a step that changes. */
static void nor_do_those_whose_step_changes_most(void **state)
{
    assert_true(gains_nothing(state, FREE_MECHANISM, false, 94));
    assert_true(gains_nothing(state, HUNG_MECHANISM, false, 173));
    assert_true(gains_nothing(state, PILE, false, 29));
    assert_true(gains_nothing(state, HUNG_MECHANISM, true, 6));
}

/* The first three gain energy without slack_to_keep, and the others if joint_hertz stiffens with
 * the substeps. */
static void nor_do_those_whose_count_rises_under_strain(void **state)
{
    static const uint32_t seeds[] = {5144, 14352, 41571, 136, 3368};
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        assert_true(gains_nothing(state, HUNG_MECHANISM, false, seeds[i]));
}

static void crash(void **state, uint32_t seed)
{
    maker m = {rig_create(state, CAPACITY), {seed * 8 + PILE}};
    make_pile(&m, true);
    double before = totals_of(&m.r).kinetic;
    rig_step(&m.r, 1);
    totals after = totals_of(&m.r);
    if (!(after.kinetic + after.potential <= before * (1 + STEPS * ROUNDING)))
        fail_msg("seed %u goes from %g J to %g", (unsigned)seed, before,
                 after.kinetic + after.potential);
    rig_destroy(&m.r);
}

/* Such an impact takes hundreds of sweeps, which are over-relaxed by nearly 2. The listed piles
 * gain energy without curb_overshoot or is_slipping. */
static void a_pile_of_unlike_masses_gains_nothing_as_it_crashes(void **state)
{
    static const uint32_t hard[] = {420, 715, 847, 2290, 16474, 34459};
    test_seeds seeds = test_choose_seeds(b3solver_get_queue(*state) ? 10 : 200);
    for (size_t i = 0; i < COUNT_OF(hard); i++)
        crash(state, hard[i]);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++)
        crash(state, seed);
}

int run_energy_tests(b3solver *solver)
{
    const struct CMUnitTest energy[] = {
        CASE(free_mechanisms_gain_nothing),
        CASE(hung_mechanisms_gain_nothing),
        CASE(piles_gain_nothing),
        CASE(a_pile_of_unlike_masses_gains_nothing_as_it_crashes),
        CASE(nor_do_contacts_with_materials),
        CASE(nor_do_those_whose_step_changes_most),
        CASE(nor_do_those_whose_count_rises_under_strain),
        CASE(nor_does_anything_through_bullet3s_entry),
    };
    return cmocka_run_group_tests(energy, NULL, NULL);
}
