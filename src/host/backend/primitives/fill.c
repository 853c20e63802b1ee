#include "backend/primitives/primitives.h"

#include "backend/launcher.h"
#include "backend/primitives/split.h"

void b3solver_device_fill(runtime *rt, const device_buffer *words, uint32_t first, uint32_t count,
                          uint32_t value)
{
    work_split split = b3solver_split_work(rt, count);
    LAUNCH(rt, KERNEL_FILL, count > 0 ? split.groups : 0, MAX_GROUP_LIMIT, ARG_BUFFER(words),
           ARG_U32(first), ARG_U32(count), ARG_U32(split.share), ARG_U32(value));
}

void b3solver_host_fill(uint32_t *words, uint32_t first, uint32_t count, uint32_t value)
{
    for (uint32_t i = 0; i < count; i++)
        words[first + i] = value;
}
