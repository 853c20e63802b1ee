#include "primitives/group.cl"

DEVICE_KERNEL fill_words(__global uint *words, uint first, uint count, uint share, uint value)
{
    BEGIN_KERNEL();
    index_range range = share_of(get_group_id(0), share, count);
    __global uint *start = words + first;
    for (size_t i = range.begin + get_local_id(0); i < range.end; i += get_local_size(0))
        start[i] = value;
}
