#include "support/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>

b3solver_status b3solver_fail_text(diagnostics *errors, b3solver_status status, const char *text)
{
    if (errors->status != B3SOLVER_OK)
        return errors->status;
    errors->status = status;
    snprintf(errors->message, sizeof errors->message, "%s", text);
    if (errors->log)
        errors->log(errors->log_user, B3SOLVER_LOG_ERROR, text);
    return status;
}

b3solver_status b3solver_fail(diagnostics *errors, b3solver_status status, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return b3solver_fail_text(errors, status, text);
}

void b3solver_log(const diagnostics *errors, uint32_t level, const char *format, ...)
{
    if (!errors->log)
        return;
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    errors->log(errors->log_user, level, text);
}
