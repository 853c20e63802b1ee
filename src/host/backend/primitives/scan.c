#include "backend/primitives/primitives.h"

#include "backend/launcher.h"
#include "backend/primitives/split.h"

void b3solver_device_scan(runtime *rt, const device_buffer *input, const device_buffer *output,
                          uint32_t count, const device_buffer *total, uint32_t total_index,
                          device_buffer *scratch)
{
    if (count == 0 && !(total && total->mem))
        return;
    work_split split = b3solver_split_work(rt, count);
    b3solver_grow_buffer(rt, scratch, b3solver_primitive_scratch_bytes(rt, count));
    /* No group needs the last one's sum. */
    LAUNCH(rt, KERNEL_SCAN_SUM, split.groups - 1, MAX_GROUP_LIMIT, ARG_BUFFER(input),
           ARG_U32(count), ARG_U32(split.share), ARG_BUFFER(scratch));
    LAUNCH(rt, KERNEL_SCAN_WRITE, split.groups, MAX_GROUP_LIMIT, ARG_BUFFER(input),
           ARG_BUFFER(output), ARG_U32(count), ARG_U32(split.share),
           ARG_BUFFER(split.groups > 1 ? scratch : NULL), ARG_BUFFER(total), ARG_U32(total_index));
}

uint32_t b3solver_host_scan(const uint32_t *input, uint32_t *output, uint32_t count)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = input[i];
        output[i] = sum;
        sum += word;
    }
    return sum;
}
