#include "storage/checksum.h"

#include <string.h>

void b3solver_make_checksum_tables(checksum_tables *tables)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;
        for (int bit = 0; bit < 8; bit++)
            value = (value >> 1) ^ (value & 1 ? 0xEDB88320u : 0);
        tables->slices[0][byte] = value;
    }
    /* Slice k holds the effect of a byte that k more bytes follow. */
    for (int k = 1; k < 8; k++) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t value = tables->slices[k - 1][byte];
            tables->slices[k][byte] = (value >> 8) ^ tables->slices[0][value & 0xFF];
        }
    }
}

uint32_t b3solver_checksum(const checksum_tables *tables, uint32_t checksum, const void *data,
                           size_t bytes)
{
    const unsigned char *next = data;
    uint32_t state = ~checksum;
    for (; bytes >= 8; bytes -= 8, next += 8) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        word ^= state;
        state = 0;
        for (int k = 0; k < 8; k++)
            state ^= tables->slices[7 - k][(word >> (8 * k)) & 0xFF];
    }
    for (; bytes > 0; bytes--, next++)
        state = (state >> 8) ^ tables->slices[0][(state ^ *next) & 0xFF];
    return ~state;
}
