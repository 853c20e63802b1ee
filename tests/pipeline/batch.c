/* The rule that makes sweeps free of races, read from the device's own schedule: every unit has one
 * slot; within a level a moving body is in one bucket; within a batch it appears once. */
#include "suites.h"

#include <stdlib.h>

typedef struct schedule {
    const b3solver *solver;
    const trial *input;
    const device_buffer *order_buffer;
    solve_plan plan;
    uint32_t *order, *starts;
    uint32_t *degrees;           /* a body, counted from the input */
    uint32_t *links_a, *links_b; /* a slot */
} schedule;

/* Where a body was last met. Slots are visited in order, so that is enough. */
typedef struct visit {
    bool made;
    uint32_t key, batch;
} visit;

static bool is_moving(const trial *t, uint32_t body)
{
    return body != B3SOLVER_NO_BODY && BODIES(t)[body].inverse_mass[0] > 0.0f;
}

/* Its moving bodies, and B3SOLVER_NO_BODY for the others. */
static unit_links bodies_of_unit(const trial *t, uint32_t unit)
{
    unit_links ends = {B3SOLVER_NO_BODY, B3SOLVER_NO_BODY};
    uint32_t contacts = t->counts[PER_CONTACT];
    if (unit >= contacts)
        ends = (unit_links){JOINTS(t)[unit - contacts].body_a, JOINTS(t)[unit - contacts].body_b};
    else if (CONTACTS(t)[unit].point_count > 0)
        ends = (unit_links){CONTACTS(t)[unit].body_a, CONTACTS(t)[unit].body_b};
    return (unit_links){is_moving(t, ends.a) ? ends.a : B3SOLVER_NO_BODY,
                        is_moving(t, ends.b) ? ends.b : B3SOLVER_NO_BODY};
}

static void count_degrees(schedule *s)
{
    s->degrees = test_array(s->input->counts[PER_BODY], sizeof *s->degrees);
    for (uint32_t unit = 0; unit < s->plan.setup.capacity.units; unit++) {
        unit_links ends = bodies_of_unit(s->input, unit);
        if (ends.a != B3SOLVER_NO_BODY)
            s->degrees[ends.a]++;
        if (ends.b != B3SOLVER_NO_BODY)
            s->degrees[ends.b]++;
    }
}

static void note_order(void *user, runtime *rt, const launch *work, bool after)
{
    (void)rt;
    schedule *s = user;
    if (after && (work->kernel == KERNEL_BATCH_BUCKETS || work->kernel == KERNEL_BATCH_AND_SHARE))
        s->order_buffer = order_argument(s->solver, work);
}

static void *fetch(const b3solver *solver, const device_buffer *buffer, size_t offset, size_t bytes)
{
    void *data = test_array(bytes, 1);
    assert_int_equal(clEnqueueReadBuffer(b3solver_get_queue(solver), buffer->mem, CL_TRUE, offset,
                                         bytes, data, 0, NULL, NULL),
                     CL_SUCCESS);
    return data;
}

static void read_schedule(schedule *s)
{
    const work_memory *work = s->solver->pipeline.work;
    const solve_setup *setup = &s->plan.setup;
    assert_non_null(s->order_buffer);
    s->order = fetch(s->solver, s->order_buffer, 0, setup->capacity.units * sizeof *s->order);
    s->starts = fetch(s->solver, &work[WORK_STARTS].device, 0,
                      (count_of_keys(&s->plan.setup) + 1) * sizeof(uint32_t));
    s->links_a =
        fetch(s->solver, &work[WORK_KEYS].device, 0, setup->capacity.units * sizeof(uint32_t));
    s->links_b = fetch(s->solver, &work[WORK_SPARE_KEYS].device, 0,
                       setup->capacity.units * sizeof(uint32_t));
}

static void visit_end(const schedule *s, uint32_t body, uint32_t link, visit now, visit *visits)
{
    if (body == B3SOLVER_NO_BODY) {
        assert_true(link & LINK_FIXED);
        return;
    }
    if (s->degrees[body] > MAX_DEGREE) {
        assert_int_equal(link & ~LINK_PIECE, body | LINK_CROWDED);
        return;
    }
    assert_int_equal(link, body);
    visit last = visits[body];
    uint32_t level = level_of_key(&s->plan.setup, now.key);
    assert_true(level <= LEVEL_LAST_GRID || level == LEVEL_ISLANDS);
    if (last.made &&
        (level == LEVEL_ISLANDS || level_of_key(&s->plan.setup, last.key) == LEVEL_ISLANDS))
        assert_int_equal(last.key, now.key);
    if (last.made && level == LEVEL_GLOBAL) {
        assert_true(last.key < now.key);
    } else if (last.made && level == level_of_key(&s->plan.setup, last.key)) {
        assert_int_equal(last.key, now.key);
        assert_true(last.batch < now.batch);
    }
    visits[body] = now;
}

/* Returns the size of the largest bucket of a grid or of islands. */
static uint32_t expect_rule(const schedule *s)
{
    const solve_setup *setup = &s->plan.setup;
    bool *placed = test_array(setup->capacity.units, sizeof *placed);
    visit *visits = test_array(setup->capacity.bodies, sizeof *visits);
    uint32_t largest = 0;
    assert_int_equal(s->starts[0], 0);
    assert_int_equal(s->starts[count_of_keys(&s->plan.setup)], setup->capacity.units);
    for (uint32_t key = 0; key < count_of_keys(&s->plan.setup); key++) {
        uint32_t first = s->starts[key], end = s->starts[key + 1];
        uint32_t level = level_of_key(setup, key);
        assert_true(first <= end && end <= setup->capacity.units);
        if (level != LEVEL_GLOBAL && level != LEVEL_ANCHORED && level != LEVEL_UNUSED &&
            end - first > largest)
            largest = end - first;
        visit now = {true, key, 0};
        bool has_order = level != LEVEL_UNUSED || !(setup->flags & SETUP_COUNTS_KEYS);
        for (uint32_t slot = first; slot < end; slot++) {
            uint32_t unit = s->order[slot] & ENTRY_UNIT,
                     batch = s->order[slot] >> ENTRY_BATCH_SHIFT;
            assert_true(unit < setup->capacity.units && !placed[unit] && batch >= now.batch);
            /* A batch has its manifolds before its joints. */
            if (has_order && slot > first && batch == now.batch && unit < setup->capacity.contacts)
                assert_true((s->order[slot - 1] & ENTRY_UNIT) < setup->capacity.contacts);
            placed[unit] = true;
            now.batch = batch;
            unit_links ends = bodies_of_unit(s->input, unit);
            assert_int_equal(level == LEVEL_UNUSED, (ends.a & ends.b) == B3SOLVER_NO_BODY);
            visit_end(s, ends.a, s->links_a[slot], now, visits);
            visit_end(s, ends.b, s->links_b[slot], now, visits);
        }
    }
    free(placed);
    free(visits);
    return largest;
}

/* Frees the input, and returns as expect_rule does. */
static uint32_t solve_by_the_rule(b3solver *solver, trial input, b3solver_report *report)
{
    input.params.substeps = input.params.max_substeps = input.params.iterations = 1;
    schedule s = {
        .solver = solver, .input = &input, .plan = b3solver_plan_job(&solver->rt, &input, NULL)};
    solver->rt.observer = note_order;
    solver->rt.observer_user = &s;
    trial solved = trial_copy(&input);
    b3solver_status status = trial_solve(solver, &solved, false, report);
    solver->rt.observer = NULL;
    assert_ok(solver, status);
    count_degrees(&s);
    read_schedule(&s);
    uint32_t largest = expect_rule(&s);
    trial expected = trial_solved(&input);
    assert_trials_equal(&solved, &expected);

    free(s.order);
    free(s.starts);
    free(s.links_a);
    free(s.links_b);
    free(s.degrees);
    trial_free(&expected);
    trial_free(&solved);
    trial_free(&input);
    return largest;
}

static void random_graphs_keep_the_rule(void **state)
{
    test_need_device(((solver_pair *)*state)->device);
    static const float cell_sizes[] = {0.0f, 0.0f, 1e-11f, 1.0f, 4.0f, 15.0f, 1e11f};
    static const uint32_t flags[] = {0, 0, B3SOLVER_FLAG_NO_SORT, B3SOLVER_FLAG_GLOBAL_BATCHES};
    test_rng rng = {1};
    for (uint32_t i = 0; i < 64; i++) {
        tangle shape = {.seed = i, .placing = i % PLACING_COUNT};
        shape.contacts = 1 + test_random_below(&rng, i % 3 == 0 ? 300 : 6000);
        shape.bodies = 8 + shape.contacts / (1 + test_random_below(&rng, 16));
        shape.joints = test_random_below(&rng, shape.bodies / 4);
        shape.hubs = test_random_below(&rng, 5);
        trial input = tangle_trial(shape);
        input.params.cell_size = cell_sizes[test_random(&rng) % COUNT_OF(cell_sizes)];
        input.params.flags = flags[test_random(&rng) % COUNT_OF(flags)];
        solve_by_the_rule(((solver_pair *)*state)->device, input, NULL);
    }
}

/* On either side of the size that one group puts in order, and with most manifolds empty. */
static void many_units_keep_the_rule_though_few_are_solved(void **state)
{
    test_need_device(((solver_pair *)*state)->device);
    for (uint32_t past = 0; past < 2; past++) {
        uint32_t count = b3solver_gpu_tuning.lone_placed_units + past;
        trial input = tangle_trial((tangle){.seed = past, .bodies = count / 4, .contacts = count});
        for (uint32_t i = 0; i < count; i++)
            if (i % 5 != 0)
                CONTACTS(&input)[i].point_count = 0;
        assert_true(solve_by_the_rule(((solver_pair *)*state)->device, input, NULL) > 0);
    }
}

/* A chain in one cell is as long as a cell may hold. One
 * link more overfills the cell. */
static void a_full_cell_and_an_overfull_one_keep_it(void **state)
{
    test_need_device(((solver_pair *)*state)->device);
    for (uint32_t past = 0; past < 2; past++) {
        uint32_t links = MAX_CELL_LOAD / 2 + past;
        trial input = tangle_trial((tangle){
            .bodies = links + 2, .contacts = links, .hubs = links + 1, .placing = PLACED_EQUALLY});
        for (uint32_t i = 0; i < links; i++) {
            b3solver_contact *contact = &CONTACTS(&input)[i];
            contact->body_a = 1 + i * 7 % links;
            contact->body_b = contact->body_a + 1;
            contact->point_count = 1;
        }
        b3solver_report report = B3SOLVER_REPORT_INIT;
        uint32_t largest = solve_by_the_rule(((solver_pair *)*state)->device, input, &report);
        assert_int_equal(largest, past ? 0 : links);
        assert_int_equal(report.global_count, past ? links : 0);
    }
}

/* Two bodies are crowded with one manifold more than MAX_DEGREE, and not before. */
static void a_body_is_crowded_just_past_the_limit(void **state)
{
    test_need_device(((solver_pair *)*state)->device);
    for (uint32_t past = 0; past < 2; past++) {
        trial input = tangle_trial((tangle){.bodies = 3, .contacts = MAX_DEGREE + past, .hubs = 2});
        for (uint32_t i = 0; i < input.counts[PER_CONTACT]; i++) {
            b3solver_contact *contact = &CONTACTS(&input)[i];
            contact->body_a = contact->point_count = 1;
            contact->body_b = 2;
        }
        input.params.flags = B3SOLVER_FLAG_GLOBAL_BATCHES;
        b3solver_report report = B3SOLVER_REPORT_INIT;
        solve_by_the_rule(((solver_pair *)*state)->device, input, &report);
        assert_int_equal(report.crowded_bodies, 2 * past);
        assert_int_equal(report.global_batches, past ? 0 : MAX_DEGREE);
    }
}

/* Three bodies, each with MAX_DEGREE manifolds to the other two: no two can share a batch. */
static void a_cell_can_need_more_batches_than_a_word_has_bits(void **state)
{
    test_need_device(((solver_pair *)*state)->device);
    trial input = tangle_trial((tangle){.bodies = 4, .contacts = 3 * HUB_CONTACTS, .hubs = 3});
    input.counts[PER_CONTACT] = 3 * MAX_DEGREE / 2;
    for (uint32_t i = 0; i < input.counts[PER_CONTACT]; i++) {
        b3solver_contact *contact = &CONTACTS(&input)[i];
        contact->body_a = 1 + i % 3;
        contact->body_b = 1 + (i + 1) % 3;
        contact->point_count = 1;
    }
    uint32_t count = input.counts[PER_CONTACT];
    assert_int_equal(solve_by_the_rule(((solver_pair *)*state)->device, input, NULL), count);
}

int run_batch_tests(solver_pair *pair)
{
    const struct CMUnitTest batch[] = {
        cmocka_unit_test_prestate(random_graphs_keep_the_rule, pair),
        cmocka_unit_test_prestate(many_units_keep_the_rule_though_few_are_solved, pair),
        cmocka_unit_test_prestate(a_full_cell_and_an_overfull_one_keep_it, pair),
        cmocka_unit_test_prestate(a_body_is_crowded_just_past_the_limit, pair),
        cmocka_unit_test_prestate(a_cell_can_need_more_batches_than_a_word_has_bits, pair),
    };
    return cmocka_run_group_tests(batch, NULL, NULL);
}
