/* The envelope of everything that the library saves: a header, a table of sections, and the
 * sections, each under a checksum. docs/capture.md is its specification.
 *
 * The first section is a small description, from which the whole layout follows. So a reader plans
 * the layout just as the writer did, and accepts nothing else. */
#ifndef B3SOLVER_STORAGE_CONTAINER_H
#define B3SOLVER_STORAGE_CONTAINER_H

#include "support/diagnostics.h"

#include <stdbool.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Records are saved as they lie in memory, which must be little-endian"
#endif

enum { CONTAINER_VERSION = 2, CONTAINER_ALIGNMENT = 16, MAX_SECTIONS = 129 };

typedef enum container_kind {
    HOLDS_SOLVE = 1,
    HOLDS_LAUNCH = 2,
    HOLDS_CACHE = 3,
    HOLDS_PROGRAM = 4
} container_kind;

typedef enum section_role { ROLE_DESCRIPTION = 1, ROLE_BEFORE = 2, ROLE_AFTER = 3 } section_role;

typedef struct container_header {
    unsigned char magic[8];
    uint32_t version;
    uint32_t kind;
    uint64_t total_bytes;
    uint32_t section_count;
    uint32_t table_checksum;
    uint32_t reserved[3];
    uint32_t checksum; /* of the fields above */
} container_header;

typedef struct section {
    uint32_t role;
    uint32_t id;
    uint64_t offset;
    uint64_t bytes;
    uint32_t checksum; /* of the contents and the zeros that pad them */
    uint32_t reserved;
} section;

_Static_assert(sizeof(container_header) == 48 && sizeof(section) == 32, "saved layouts");

typedef struct container_layout {
    container_header header;
    section sections[MAX_SECTIONS];
} container_layout;

/* Starts a layout of version 1 with its description; add the other sections, then place them. */
void b3solver_start_layout(container_layout *layout, container_kind kind, size_t description_bytes);
void b3solver_add_section(container_layout *layout, section_role role, uint32_t id, uint64_t bytes);
void b3solver_place_sections(container_layout *layout);

/* NULL if there is none. */
const section *b3solver_find_section(const container_layout *layout, section_role role,
                                     uint32_t id);

/* Completes an image whose other sections are filled: description, padding, table and header. */
void b3solver_seal_container(container_layout *layout, const void *description, void *image);

/* Saved bytes, in memory or in a file. */
typedef struct byte_source {
    const char *name; /* for messages */
    uint64_t bytes;
    /* Fails the call and returns false if it cannot read all that is asked. */
    bool (*read)(const struct byte_source *source, diagnostics *errors, void *to, uint64_t offset,
                 size_t bytes);
    const void *memory;
    int descriptor;
} byte_source;

byte_source b3solver_memory_source(const char *name, const void *data, size_t bytes);

/* Fails the call with B3SOLVER_ERROR_FORMAT and "<name> <problem>". Returns false. */
PRINTF_LIKE(3, 4)
bool b3solver_refuse(const byte_source *source, diagnostics *errors, const char *problem, ...);

/* The steps of reading, in order. None allocates; each fails the call and returns false on
 * a fault. */
bool b3solver_read_layout(const byte_source *source, diagnostics *errors, container_layout *layout);
bool b3solver_read_description(const byte_source *source, diagnostics *errors,
                               const container_layout *layout, void *description, size_t bytes);
bool b3solver_match_layout(const byte_source *source, diagnostics *errors,
                           const container_layout *found, const container_layout *planned);
bool b3solver_verify_sections(const byte_source *source, diagnostics *errors,
                              const container_layout *layout);

#endif
