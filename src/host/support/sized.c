#include "support/sized.h"

#include "support/integers.h"

#include <string.h>

/* The struct's own size field, or 0 if that cannot be right. */
static uint32_t stated_size(diagnostics *errors, const char *name, const void *theirs, size_t least)
{
    uint32_t size = 0;
    if (theirs)
        memcpy(&size, theirs, sizeof size);
    if (size_is_plausible(size, least))
        return size;
    if (errors && !theirs)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "%s is NULL", name);
    else if (errors)
        b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                      "%s->size is %u, not %u: initialise the struct with its _INIT macro", name,
                      (unsigned)size, (unsigned)least);
    return 0;
}

b3solver_status b3solver_copy_in(diagnostics *errors, const char *name, void *ours,
                                 struct_sizes sizes, const void *theirs)
{
    uint32_t their_size = stated_size(errors, name, theirs, sizes.least);
    if (their_size == 0)
        return errors->status;
    for (size_t i = sizes.ours; i < their_size; i++) {
        if (((const unsigned char *)theirs)[i] != 0)
            return b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT,
                                 "%s sets a field at byte %u that only a newer release has", name,
                                 (unsigned)i);
    }
    uint32_t our_size = (uint32_t)sizes.ours;
    memset(ours, 0, our_size);
    memcpy(ours, theirs, min_u32(our_size, their_size));
    memcpy(ours, &our_size, sizeof our_size);
    return errors->status;
}

b3solver_status b3solver_copy_out(diagnostics *errors, const char *name, void *theirs,
                                  const void *ours, struct_sizes sizes)
{
    uint32_t their_size = stated_size(errors, name, theirs, sizes.least);
    if (their_size == 0)
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, min_u32((uint32_t)sizes.ours, their_size));
    memcpy(theirs, &their_size, sizeof their_size);
    return B3SOLVER_OK;
}
