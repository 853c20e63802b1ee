/* Each primitive on the device against its host version, and that against the definition. */
#include "support.h"

#include "api/solver.h"
#include "backend/primitives/primitives.h"

#include <b3solver/primitives.h>

#include <stdlib.h>
#include <string.h>

#define GUARD 0xDEADBEEFu

/* Around each size at which the work is split differently. A simulator takes the first five. */
static const uint32_t sizes[] = {0,    1,    7,     300,   4097,  2,      2047,   2049,
                                 4096, 6151, 32768, 32769, 70001, 131073, 3000017};

static b3solver *device, *host;

static size_t size_count(void)
{
    return test_is_small() ? 5 : COUNT_OF(sizes);
}

/* The same words on the host and on the device, with one more that nothing may write. */
typedef struct mirror {
    uint32_t count;
    uint32_t *words;
    cl_mem mem;
} mirror;

static mirror random_mirror(uint32_t count, uint32_t bits, uint64_t seed)
{
    test_rng rng = {seed};
    mirror m = {count, test_array(count + 1, sizeof(uint32_t)), NULL};
    for (uint32_t i = 0; i < count; i++)
        m.words[i] = test_random(&rng) & bits;
    m.words[count] = GUARD;
    m.mem = test_create_buffer(device, m.words, (count + 1) * sizeof(uint32_t));
    return m;
}

static void upload(const mirror *m)
{
    test_write_buffer(device, m->mem, m->words, m->count * sizeof(uint32_t));
}

static void assert_words_equal(const uint32_t *got, const uint32_t *expected, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (got[i] != expected[i])
            fail_msg("word %u of %u is %#x, not %#x", i, count, got[i], expected[i]);
    }
}

static void release(mirror *m)
{
    test_release_buffer(m->mem);
    free(m->words);
}

static void compare_and_release(mirror *m)
{
    uint32_t *got = test_array(m->count + 1, sizeof(uint32_t));
    test_read_buffer(device, m->mem, got, (m->count + 1) * sizeof(uint32_t));
    assert_words_equal(got, m->words, m->count + 1);
    assert_int_equal(got[m->count], GUARD);
    free(got);
    release(m);
}

static uint32_t *copy_words(const mirror *m)
{
    return memcpy(test_array(m->count, sizeof(uint32_t)), m->words, m->count * sizeof(uint32_t));
}

/* `indices` went in as 0, 1, 2... so it shows both where each key came from and stability. */
static void assert_stably_sorted(const uint32_t *original, const uint32_t *keys,
                                 const uint32_t *indices, sort_order order)
{
    uint64_t bits = (UINT64_C(1) << order.bit_count) - 1, previous = 0;
    for (uint32_t i = 0; i < order.count; i++) {
        uint64_t rank = (((uint64_t)keys[i] >> order.first_bit) & bits) << 32 | indices[i];
        if (indices[i] >= order.count || keys[i] != original[indices[i]] ||
            (i > 0 && rank <= previous))
            fail_msg("place %u of %u is wrong", i, order.count);
        previous = rank;
    }
}

static void check_sort(sort_order order, uint32_t key_mask, bool with_values)
{
    mirror keys = random_mirror(order.count, key_mask, order.count + order.bit_count);
    mirror values = random_mirror(order.count, 0, 0);
    for (uint32_t i = 0; i < order.count; i++)
        values.words[i] = i;
    upload(&values);
    uint32_t *original = copy_words(&keys);

    assert_ok(device,
              b3solver_enqueue_sort(device, keys.mem, with_values ? values.mem : NULL, order.count,
                                    order.first_bit, order.bit_count, 0, NULL, NULL));
    assert_ok(host, b3solver_sort(host, keys.words, values.words, order.count, order.first_bit,
                                  order.bit_count));
    assert_stably_sorted(original, keys.words, values.words, order);
    compare_and_release(&keys);
    if (with_values)
        compare_and_release(&values);
    else
        release(&values);
    free(original);
}

static void sort_at_every_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < size_count(); i++) {
        check_sort((sort_order){sizes[i], 0, test_is_small() ? 13 : 32, false}, ~0u, true);
        check_sort((sort_order){sizes[i], 3, 10, false}, ~0u, false);
    }
}

static void sort_by_every_width(void **state)
{
    (void)state;
    bool small = test_is_small();
    for (uint32_t bits = 0; bits <= 32; bits += small ? 11 : 1) {
        check_sort((sort_order){small ? 50 : 3001, 32 - bits, bits, false}, ~0u, true);
        if (!small)
            check_sort((sort_order){140001, (32 - bits) / 2, bits, false}, ~0u, true);
    }
}

/* Equal keys fill one counter, and keys of all ones look like the padding of a tile. */
static void sort_few_distinct_keys(void **state)
{
    (void)state;
    uint32_t count = test_is_small() ? 100 : 150001;
    check_sort((sort_order){count, 0, 20, false}, 0, true);
    check_sort((sort_order){count, 0, 20, false}, 0x80200, true);
    check_sort((sort_order){count, 0, 1, false}, ~0u, true);
}

static void sort_host_arrays_through_the_device(void **state)
{
    (void)state;
    uint32_t count = test_is_small() ? 100 : 50001;
    for (uint32_t bits = 9; bits <= 18; bits += 9) {
        mirror keys = random_mirror(count, ~0u, 1), values = random_mirror(count, ~0u, 2);
        uint32_t *our_keys = copy_words(&keys), *our_values = copy_words(&values);
        uint32_t *lone_keys = copy_words(&keys);
        assert_ok(host, b3solver_sort(host, keys.words, values.words, count, 0, bits));
        assert_ok(device, b3solver_sort(device, our_keys, our_values, count, 0, bits));
        assert_ok(device, b3solver_sort(device, lone_keys, NULL, count, 0, bits));
        assert_words_equal(our_keys, keys.words, count);
        assert_words_equal(lone_keys, keys.words, count);
        assert_words_equal(our_values, values.words, count);
        free(our_keys);
        free(our_values);
        free(lone_keys);
        release(&keys);
        release(&values);
    }
}

/* As the pipeline sorts: implied values, and scratch that was reserved for a larger count. */
static void check_index_sort(sort_order order, device_buffer *scratch)
{
    mirror keys[2], values[2];
    for (int side = 0; side < 2; side++) {
        keys[side] = random_mirror(order.count, ~0u, 5);
        values[side] = random_mirror(order.count, ~0u, 6);
    }
    uint32_t *original = copy_words(&keys[0]);
    runtime *rt = &device->rt;
    b3solver_begin_commands(rt, 0, NULL);
    uint32_t side = b3solver_device_sort(
        rt, order, (const device_buffer *[]){BORROWED(keys[0].mem), BORROWED(keys[1].mem)},
        (const device_buffer *[]){BORROWED(values[0].mem), BORROWED(values[1].mem)}, scratch);
    assert_ok(device, b3solver_finish(rt));
    assert_in_range(rt->launches, 0, order.count <= 4096 ? 1 : order.bit_count <= 10 ? 3 : 6);
    assert_int_equal(side, b3solver_host_sort(order, (uint32_t *[]){keys[0].words, keys[1].words},
                                              (uint32_t *[]){values[0].words, values[1].words}));
    assert_stably_sorted(original, keys[side].words, values[side].words, order);
    compare_and_release(&keys[side]);
    compare_and_release(&values[side]);
    release(&keys[1 - side]);
    release(&values[1 - side]);
    free(original);
}

static void sort_indices_in_reserved_scratch(void **state)
{
    (void)state;
    runtime *rt = &device->rt;
    device_buffer scratch = {0};
    size_t count = size_count();
    b3solver_enter(rt);
    b3solver_reserve_buffer(rt, &scratch, b3solver_primitive_scratch_bytes(rt, 3500000));
    uint64_t generation = scratch.generation;
    for (size_t i = 0; i < count; i++) {
        check_index_sort((sort_order){sizes[i], 0, 7, true}, &scratch);
        check_index_sort((sort_order){sizes[i], 0, 18, true}, &scratch);
    }
    assert_int_equal(scratch.generation, generation);
    b3solver_release_buffer(rt, &scratch);
}

static void check_scan(uint32_t count, bool in_place)
{
    mirror input = random_mirror(count, ~0u, count), total = random_mirror(1, ~0u, 1);
    mirror apart = random_mirror(count, ~0u, 2), *output = in_place ? &input : &apart;
    uint32_t *original = copy_words(&input), sum = 0;
    assert_ok(device, b3solver_enqueue_scan(device, input.mem, output->mem, count, total.mem, 0,
                                            NULL, NULL));
    assert_ok(host, b3solver_scan(host, input.words, output->words, count, total.words));
    for (uint32_t i = 0; i < count; sum += original[i++]) {
        if (output->words[i] != sum)
            fail_msg("sum %u of %u is wrong", i, count);
    }
    assert_int_equal(total.words[0], sum);
    compare_and_release(&input);
    compare_and_release(&apart);
    compare_and_release(&total);
    free(original);
}

static void scan_at_every_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < size_count(); i++) {
        check_scan(sizes[i], false);
        check_scan(sizes[i], true);
    }
}

static void assert_bounds(const mirror *keys, const mirror out[3])
{
    uint32_t key_count = out[0].count, before = 0;
    uint32_t *tally = test_array(key_count, sizeof(uint32_t));
    for (uint32_t i = 0; i < keys->count; i++) {
        if (keys->words[i] < key_count)
            tally[keys->words[i]]++;
    }
    for (uint32_t key = 0; key < key_count; before += tally[key++]) {
        if (out[0].words[key] != before || out[1].words[key] != before + tally[key] ||
            out[2].words[key] != tally[key])
            fail_msg("the bounds of key %u are wrong", key);
    }
    free(tally);
}

/* Bit i of `wanted` asks for output i. The others must stay as they are. */
static void check_bounds(uint32_t count, uint32_t key_mask, uint32_t key_count, unsigned wanted)
{
    mirror keys = random_mirror(count, key_mask, count), out[3];
    assert_ok(host, b3solver_sort(host, keys.words, NULL, count, 0, 32));
    upload(&keys);
    cl_mem mems[3];
    uint32_t *arrays[3];
    for (unsigned i = 0; i < 3; i++) {
        out[i] = random_mirror(key_count, ~0u, i);
        mems[i] = wanted >> i & 1 ? out[i].mem : NULL;
        arrays[i] = wanted >> i & 1 ? out[i].words : NULL;
    }
    assert_ok(device,
              b3solver_enqueue_find_bounds(device, count ? keys.mem : NULL, count, key_count,
                                           mems[0], mems[1], mems[2], 0, NULL, NULL));
    assert_ok(host, b3solver_find_bounds(host, keys.words, count, key_count, arrays[0], arrays[1],
                                         arrays[2]));
    if (wanted == 7)
        assert_bounds(&keys, out);
    for (int i = 0; i < 3; i++)
        compare_and_release(&out[i]);
    compare_and_release(&keys);
}

static void bounds_at_every_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < size_count(); i++) {
        check_bounds(sizes[i], 0xFF, 200, 7);      /* some keys are past the table */
        check_bounds(1000, 0x300C03, sizes[i], 7); /* long gaps */
    }
    for (unsigned wanted = 0; wanted < 7; wanted++)
        check_bounds(500, 0x7F, 130, wanted);
}

static void bounds_of_unsorted_keys_stay_in_range(void **state)
{
    (void)state;
    mirror keys = random_mirror(1000, 0x1FF, 3), counts = random_mirror(600, ~0u, 4);
    assert_ok(device, b3solver_enqueue_find_bounds(device, keys.mem, keys.count, counts.count, NULL,
                                                   NULL, counts.mem, 0, NULL, NULL));
    test_read_buffer(device, counts.mem, counts.words, counts.count * sizeof(uint32_t));
    for (uint32_t i = 0; i < counts.count; i++)
        assert_in_range(counts.words[i], 0, keys.count);
    release(&keys);
    release(&counts);
}

static void fill_at_every_size(void **state)
{
    (void)state;
    for (size_t i = 0; i < size_count(); i++) {
        uint32_t count = sizes[i], first = (uint32_t)i;
        mirror words = random_mirror(first + count, 0xFF, i);
        assert_ok(device,
                  b3solver_enqueue_fill(device, words.mem, first, count, 0x1234, 0, NULL, NULL));
        assert_ok(host, b3solver_fill(host, words.words, first, count, 0x1234));
        for (uint32_t at = 0; at < words.count; at++) {
            if ((words.words[at] == 0x1234) != (at >= first))
                fail_msg("word %u is wrong after filling %u from %u", at, count, first);
        }
        compare_and_release(&words);
    }
}

static void bad_arguments_are_refused_untouched(void **state)
{
    (void)state;
    const b3solver_status invalid = B3SOLVER_ERROR_INVALID_ARGUMENT;
    mirror m = random_mirror(10, ~0u, 1);
    b3solver *s = device;
    cl_event done = (cl_event)&m;
    assert_refused(s, b3solver_enqueue_sort(s, m.mem, NULL, 12, 0, 32, 0, NULL, &done), invalid,
                   "keys is too small: it holds 44 bytes, and its count needs 48");
    assert_null(done);
    assert_refused(s, b3solver_enqueue_sort(s, m.mem, m.mem, 10, 0, 32, 0, NULL, NULL), invalid,
                   "different");
    assert_refused(s, b3solver_enqueue_sort(s, m.mem, NULL, 10, 0, 32, 1, NULL, NULL), invalid,
                   "wait_list is NULL");
    assert_refused(s, b3solver_sort(s, m.words, NULL, 10, 1, 32), invalid, "32 bits");
    assert_refused(s, b3solver_sort(s, m.words, NULL, 10, 2, ~0u), invalid, "32 bits");
    assert_refused(s, b3solver_sort(s, NULL, NULL, 10, 0, 32), invalid, "keys is NULL");
    assert_refused(s, b3solver_scan(s, m.words, NULL, 10, NULL), invalid, "output is NULL");
    assert_refused(s, b3solver_enqueue_scan(s, m.mem, m.mem, 10, m.mem, 0, NULL, NULL), invalid,
                   "total");
    assert_refused(s,
                   b3solver_enqueue_find_bounds(s, NULL, 0, 12, NULL, m.mem, NULL, 0, NULL, NULL),
                   invalid, "upper is too small");
    assert_refused(s, b3solver_enqueue_fill(s, m.mem, 6, 6, 0, 0, NULL, NULL), invalid,
                   "too small");
    assert_refused(s, b3solver_fill(s, m.words, ~0u, 2, 0), B3SOLVER_ERROR_LIMIT, "first + count");
    assert_refused(s, b3solver_sort(s, m.words, NULL, ~0u, 0, 8), B3SOLVER_ERROR_LIMIT, "count");
    assert_refused(host, b3solver_enqueue_fill(host, m.mem, 0, 1, 0, 0, NULL, NULL),
                   B3SOLVER_ERROR_NO_DEVICE, "runs on the host");
    assert_int_equal(b3solver_fill(NULL, m.words, 0, 1, 0), invalid);
    compare_and_release(&m);
}

static int create_solvers(void **state)
{
    (void)state;
    device = test_create_solver(NULL);
    host = test_create_host_solver();
    return 0;
}

static int destroy_solvers(void **state)
{
    (void)state;
    b3solver_destroy(device);
    b3solver_destroy(host);
    return 0;
}

int main(void)
{
    test_program_needs_device();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sort_at_every_size),
        cmocka_unit_test(sort_by_every_width),
        cmocka_unit_test(sort_few_distinct_keys),
        cmocka_unit_test(sort_host_arrays_through_the_device),
        cmocka_unit_test(sort_indices_in_reserved_scratch),
        cmocka_unit_test(scan_at_every_size),
        cmocka_unit_test(bounds_at_every_size),
        cmocka_unit_test(bounds_of_unsorted_keys_stay_in_range),
        cmocka_unit_test(fill_at_every_size),
        cmocka_unit_test(bad_arguments_are_refused_untouched),
    };
    return cmocka_run_group_tests(tests, create_solvers, destroy_solvers);
}
