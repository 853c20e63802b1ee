/* CRC-32 as zlib and PNG define it, so that any language can verify our files. */
#ifndef B3SOLVER_STORAGE_CHECKSUM_H
#define B3SOLVER_STORAGE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Made on the stack in a few microseconds, since the library keeps no global state. */
typedef struct checksum_tables {
    uint32_t slices[8][256];
} checksum_tables;

void b3solver_make_checksum_tables(checksum_tables *tables);

/* Continues `checksum`, which starts at 0, over more bytes. */
uint32_t b3solver_checksum(const checksum_tables *tables, uint32_t checksum, const void *data,
                           size_t bytes);

#endif
