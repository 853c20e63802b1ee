#include "pipeline/compare.h"

#include "support/integers.h"

static const void *fetch(solve_run *run, cl_mem mem, uint64_t offset, uint64_t bytes)
{
    host_buffer *fetched = &run->work->fetched;
    if (!b3solver_grow_host_buffer(run->rt, fetched, bytes + 1))
        return NULL;
    b3solver_read_any_mem(run->rt, fetched->data, mem, offset, bytes);
    return b3solver_finish(run->rt) == B3SOLVER_OK ? fetched->data : NULL;
}

/* Devices differ in the NaNs that they make and in the signs of zeros. Neither reaches
 * the caller. */
static uint32_t canonical(uint32_t bits)
{
    uint32_t magnitude = bits & 0x7FFFFFFFu;
    return magnitude > 0x7F800000u ? NONE : magnitude == 0 ? 0 : bits;
}

bool b3solver_expect_word(solve_run *run, const char *what, uint32_t index, uint32_t word,
                          uint32_t on_device, uint32_t on_host)
{
    if (on_device != on_host)
        b3solver_fail(
            &run->rt->errors, B3SOLVER_ERROR_MISMATCH,
            "stage \"%s\" differs at %s %u, word %u: 0x%08x on the device, 0x%08x on the host",
            run->rt->stage, what, (unsigned)index, (unsigned)word, (unsigned)on_device,
            (unsigned)on_host);
    return runtime_ok(run->rt);
}

void b3solver_expect_float(solve_run *run, const char *what, uint32_t index, uint32_t word,
                           uint32_t on_device, uint32_t on_host)
{
    if (canonical(on_device) != canonical(on_host))
        b3solver_expect_word(run, what, index, word, on_device, on_host);
}

void b3solver_expect_records(solve_run *run, const char *what, cl_mem mem, uint64_t offset,
                             const void *on_host, uint32_t count, uint32_t record_bytes)
{
    uint64_t bytes = (uint64_t)count * record_bytes;
    const unsigned char *on_device = fetch(run, mem, offset, bytes);
    uint32_t step = min_u32(record_bytes, sizeof(u32));
    for (uint64_t at = 0; at < bytes && runtime_ok(run->rt); at += step) {
        uint32_t theirs = 0, ours = 0;
        memcpy(&theirs, on_device + at, step);
        memcpy(&ours, (const unsigned char *)on_host + at, step);
        if (theirs != ours)
            b3solver_expect_word(run, what, (uint32_t)(at / record_bytes),
                                 (uint32_t)(at % record_bytes / step), theirs, ours);
    }
}

void b3solver_expect_section(solve_run *run, const char *what, work_buffer buffer, uint32_t first,
                             uint32_t count, uint32_t record_bytes)
{
    uint64_t offset = (uint64_t)first * sizeof(fquad);
    const unsigned char *on_host = run->host.work[buffer]->host.data;
    b3solver_expect_records(run, what, run->device.work[buffer]->device.mem, offset,
                            on_host + offset, count, record_bytes);
}

const u32 *b3solver_fetch_section(solve_run *run, work_buffer buffer, uint32_t first,
                                  uint64_t words)
{
    return fetch(run, run->device.work[buffer]->device.mem, (uint64_t)first * sizeof(fquad),
                 words * sizeof(u32));
}
