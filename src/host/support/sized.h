/* Public structs that start with their own size, and so may come from another release's header. */
#ifndef B3SOLVER_SUPPORT_SIZED_H
#define B3SOLVER_SUPPORT_SIZED_H

#include "support/diagnostics.h"

#include <stdbool.h>

typedef struct struct_sizes {
    size_t least; /* in the first release */
    size_t ours;
} struct_sizes;

#define UNCHANGED(type) ((struct_sizes){sizeof(type), sizeof(type)})
#define GROWN(type, first_new_field) ((struct_sizes){offsetof(type, first_new_field), sizeof(type)})

/* No struct will grow past 4096 bytes, so a larger size field is garbage. */
static inline bool size_is_plausible(uint32_t size, size_t least)
{
    return size >= least && size <= 4096;
}

/* Copies the caller's struct to `ours`, with zeros for the fields that it lacks. Refuses NULL, a
 * size field that was not initialised, and a newer struct in which a field unknown to this release
 * is not zero. `name` is the argument's, for the message. Returns the call's status. */
b3solver_status b3solver_copy_in(diagnostics *errors, const char *name, void *ours,
                                 struct_sizes sizes, const void *theirs);

/* Copies `ours` to the caller's struct, keeping its size field and zeroing any newer fields. It
 * works after a failure too, and returns its own status rather than the call's. `errors` may be
 * NULL. */
b3solver_status b3solver_copy_out(diagnostics *errors, const char *name, void *theirs,
                                  const void *ours, struct_sizes sizes);

#endif
