#include "reseal.h"

#include "storage/checksum.h"

#include <string.h>

void reseal(unsigned char *data, size_t bytes)
{
    container_header header;
    if (bytes < sizeof header)
        return;
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    memcpy(&header, data, sizeof header);
    unsigned char *table = data + sizeof header;
    size_t count = 0;
    for (; count < header.section_count && count < (bytes - sizeof header) / sizeof(section);
         count++) {
        section part;
        memcpy(&part, table + count * sizeof part, sizeof part);
        uint64_t length = part.bytes + (0 - part.bytes) % CONTAINER_ALIGNMENT;
        if (part.offset <= bytes && length <= bytes - part.offset)
            part.checksum = b3solver_checksum(&tables, 0, data + part.offset, (size_t)length);
        memcpy(table + count * sizeof part, &part, sizeof part);
    }
    header.table_checksum = b3solver_checksum(&tables, 0, table, count * sizeof(section));
    header.checksum = b3solver_checksum(&tables, 0, &header, offsetof(container_header, checksum));
    memcpy(data, &header, sizeof header);
}

size_t section_offset(const unsigned char *data, uint32_t index)
{
    section part;
    memcpy(&part, data + sizeof(container_header) + index * sizeof part, sizeof part);
    return (size_t)part.offset;
}
