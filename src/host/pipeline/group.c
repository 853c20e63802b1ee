/* Groups the units by key, with the radix sort and the bound search. */
#include "pipeline/check.h"
#include "primitives/primitives.h"
#include "support/integers.h"

static sort_order by_key(const solve_plan *plan)
{
    return (sort_order){.count = plan->setup.unit_count,
                        .bit_count = bit_width(plan->key_count - 1),
                        .index_values = true};
}

static void on_device(solve_run *run)
{
    device_buffer *work = run->work->device;
    const device_buffer *const keys[2] = {&work[WORK_KEYS], &work[WORK_KEYS_SPARE]};
    const device_buffer *const order[2] = {&work[WORK_ORDER], &work[WORK_ORDER_SPARE]};
    run->side =
        b3solver_device_sort(run->rt, by_key(&run->plan), keys, order, &work[WORK_SORT_TABLE]);
    b3solver_device_bounds(run->rt, keys[run->side], run->plan.setup.unit_count,
                           run->plan.key_count + 1, &work[WORK_STARTS], NULL, NULL);
}

static void on_host(solve_run *run)
{
    host_buffer *work = run->work->host;
    uint32_t *const keys[2] = {work[WORK_KEYS].data, work[WORK_KEYS_SPARE].data};
    uint32_t *const order[2] = {work[WORK_ORDER].data, work[WORK_ORDER_SPARE].data};
    uint32_t side = b3solver_host_sort(by_key(&run->plan), keys, order);
    b3solver_host_bounds(keys[side], run->plan.setup.unit_count, run->plan.key_count + 1,
                         work[WORK_STARTS].data, NULL, NULL);
    run->side = side;
    run->host.order = order[side];
    run->host.spare_order = order[1 - side];
}

static void check(solve_run *run)
{
    b3solver_expect_section(run, "slot", order_buffer(run), 0, run->plan.setup.unit_count,
                            sizeof(u32));
    b3solver_expect_section(run, "the start of key", WORK_STARTS, 0, run->plan.key_count + 1,
                            sizeof(u32));
}

const stage b3solver_group_stage = {"group", on_device, on_host, check};
