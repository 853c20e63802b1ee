/* The status of the call in progress, the sentence behind b3solver_last_error, and the log.
 *
 * A call's first failure sticks: later ones are ignored, and device commands do nothing, so a long
 * sequence needs one check at its end. */
#ifndef B3SOLVER_SUPPORT_DIAGNOSTICS_H
#define B3SOLVER_SUPPORT_DIAGNOSTICS_H

#include <b3solver/b3solver.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#else
#define PRINTF_LIKE(text, first)
#endif

enum { MESSAGE_BYTES = 4096 };

typedef struct diagnostics {
    b3solver_status status;
    b3solver_log_fn *log;
    void *log_user;
    char message[MESSAGE_BYTES];
} diagnostics;

/* Records and logs a failure, unless the call has failed already. Returns the call's status. */
PRINTF_LIKE(3, 4)
b3solver_status b3solver_fail(diagnostics *errors, b3solver_status status, const char *format, ...);

/* The same for a text of any length. The message may be cut; the log gets all of it. */
b3solver_status b3solver_fail_text(diagnostics *errors, b3solver_status status, const char *text);

/* `level` is one of B3SOLVER_LOG_*. */
PRINTF_LIKE(3, 4)
void b3solver_log(const diagnostics *errors, uint32_t level, const char *format, ...);

#endif
