/* The public calls that need no solver. */
#include "backend/device.h"
#include "support/sized.h"
#include "support/version.h"

const char *b3solver_status_name(b3solver_status status)
{
#define NAME(value) [value] = #value
    static const char *const names[] = {
        NAME(B3SOLVER_OK),
        NAME(B3SOLVER_ERROR_INVALID_ARGUMENT),
        NAME(B3SOLVER_ERROR_BAD_RECORDS),
        NAME(B3SOLVER_ERROR_NO_DEVICE),
        NAME(B3SOLVER_ERROR_BUILD),
        NAME(B3SOLVER_ERROR_OUT_OF_MEMORY),
        NAME(B3SOLVER_ERROR_LIMIT),
        NAME(B3SOLVER_ERROR_OPENCL),
        NAME(B3SOLVER_ERROR_LOST),
        NAME(B3SOLVER_ERROR_MISMATCH),
        NAME(B3SOLVER_ERROR_IO),
        NAME(B3SOLVER_ERROR_FORMAT),
    };
#undef NAME
    return (size_t)status < sizeof names / sizeof names[0] ? names[status] : "unknown status";
}

const char *b3solver_version(void)
{
    return B3SOLVER_VERSION_TEXT;
}

b3solver_status b3solver_count_devices(uint32_t *count)
{
    if (!count)
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    diagnostics errors = {0};
    device_list list;
    b3solver_list_devices(&errors, &list);
    *count = list.count;
    return errors.status;
}

b3solver_status b3solver_describe_device(uint32_t index, b3solver_device_info *info)
{
    diagnostics errors = {0};
    device_list list;
    if (b3solver_list_devices(&errors, &list) != B3SOLVER_OK)
        return errors.status;
    if (index >= list.count)
        return B3SOLVER_ERROR_NO_DEVICE;
    device_facts facts;
    if (b3solver_inspect_device(&errors, list.ids[index], &facts) != B3SOLVER_OK)
        return errors.status;
    return b3solver_copy_out(NULL, "info", info, &facts.info, UNCHANGED(b3solver_device_info));
}
