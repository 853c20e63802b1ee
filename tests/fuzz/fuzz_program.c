/* Examines stored programs. What passes goes to a driver, so it must be just what was stored. */
#include "fuzzing.h"

#include "backend/program_store.h"

#include <string.h>

void try_bytes(b3solver *solver, const unsigned char *data, size_t bytes)
{
    (void)solver;
    /* The file's own key, so that inputs get past the comparison. */
    program_key key = {0};
    size_t key_offset = sizeof(container_header) + 2 * sizeof(section);
    if (bytes >= key_offset + sizeof key)
        memcpy(&key, data + key_offset, sizeof key);
    diagnostics errors = {0};
    section binary = {0};
    const byte_source source = b3solver_memory_source("the program", data, bytes);
    if (!b3solver_examine_program(&source, &errors, &key, &binary)) {
        REQUIRE(errors.status == B3SOLVER_ERROR_FORMAT);
        return;
    }
    container_layout layout;
    b3solver_start_layout(&layout, HOLDS_PROGRAM, sizeof key);
    b3solver_add_section(&layout, ROLE_AFTER, 0, binary.bytes);
    b3solver_place_sections(&layout);
    REQUIRE(layout.header.total_bytes == bytes && layout.sections[1].offset == binary.offset);
}
