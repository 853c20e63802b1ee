#include "storage/container.h"

#include "storage/checksum.h"
#include "support/integers.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* As in PNG, the odd bytes catch transfers that strip the top bit or convert line ends. */
static const unsigned char magic[8] = {0x89, 'B', '3', 'S', '\r', '\n', 0x1A, '\n'};

enum { CHUNK_BYTES = 16384 };

static uint64_t padded(uint64_t bytes)
{
    return (bytes + CONTAINER_ALIGNMENT - 1) / CONTAINER_ALIGNMENT * CONTAINER_ALIGNMENT;
}

static size_t table_bytes(const container_layout *layout)
{
    return layout->header.section_count * sizeof(section);
}

static uint32_t header_checksum(const checksum_tables *tables, const container_header *header)
{
    return b3solver_checksum(tables, 0, header, offsetof(container_header, checksum));
}

/* ---- Writing --------------------------------------------------------------------------------- */

void b3solver_start_layout(container_layout *layout, container_kind kind, size_t description_bytes)
{
    layout->header = (container_header){.version = 1, .kind = kind};
    memcpy(layout->header.magic, magic, sizeof magic);
    b3solver_add_section(layout, ROLE_DESCRIPTION, 0, description_bytes);
}

void b3solver_add_section(container_layout *layout, section_role role, uint32_t id, uint64_t bytes)
{
    layout->sections[layout->header.section_count++] =
        (section){.role = role, .id = id, .bytes = bytes};
}

void b3solver_place_sections(container_layout *layout)
{
    uint64_t offset = sizeof(container_header) + table_bytes(layout);
    for (uint32_t i = 0; i < layout->header.section_count; i++) {
        layout->sections[i].offset = offset;
        offset += padded(layout->sections[i].bytes);
    }
    layout->header.total_bytes = offset;
}

const section *b3solver_find_section(const container_layout *layout, section_role role, uint32_t id)
{
    for (uint32_t i = 0; i < layout->header.section_count; i++) {
        if (layout->sections[i].role == role && layout->sections[i].id == id)
            return &layout->sections[i];
    }
    return NULL;
}

void b3solver_seal_container(container_layout *layout, const void *description, void *image)
{
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    unsigned char *bytes = image;
    memcpy(bytes + layout->sections[0].offset, description, layout->sections[0].bytes);
    for (uint32_t i = 0; i < layout->header.section_count; i++) {
        section *part = &layout->sections[i];
        memset(bytes + part->offset + part->bytes, 0, padded(part->bytes) - part->bytes);
        part->checksum = b3solver_checksum(&tables, 0, bytes + part->offset, padded(part->bytes));
    }
    container_header *header = &layout->header;
    header->table_checksum = b3solver_checksum(&tables, 0, layout->sections, table_bytes(layout));
    header->checksum = header_checksum(&tables, header);
    memcpy(bytes, header, sizeof *header);
    memcpy(bytes + sizeof *header, layout->sections, table_bytes(layout));
}

/* ---- Reading --------------------------------------------------------------------------------- */

bool b3solver_refuse(const byte_source *source, diagnostics *errors, const char *problem, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, problem);
    vsnprintf(text, sizeof text, problem, arguments);
    va_end(arguments);
    b3solver_fail(errors, B3SOLVER_ERROR_FORMAT, "%s %s", source->name, text);
    return false;
}

static bool read_memory(const byte_source *source, diagnostics *errors, void *to, uint64_t offset,
                        size_t bytes)
{
    (void)errors;
    if (bytes > 0)
        memcpy(to, (const unsigned char *)source->memory + offset, bytes);
    return true;
}

byte_source b3solver_memory_source(const char *name, const void *data, size_t bytes)
{
    return (byte_source){.name = name, .bytes = bytes, .read = read_memory, .memory = data};
}

static bool read_within(const byte_source *source, diagnostics *errors, void *to, uint64_t offset,
                        size_t bytes)
{
    if (offset > source->bytes || bytes > source->bytes - offset)
        return b3solver_refuse(source, errors, "is inconsistent: a part lies past its end");
    return source->read(source, errors, to, offset, bytes);
}

static bool read_header(const byte_source *source, diagnostics *errors,
                        const checksum_tables *tables, container_header *header)
{
    size_t present = (size_t)min_u64(source->bytes, sizeof *header);
    if (!read_within(source, errors, header, 0, present))
        return false;
    if (memcmp(header->magic, magic, (size_t)min_u64(present, sizeof magic)) != 0)
        return b3solver_refuse(source, errors, "was not saved by b3solver: it lacks the signature");
    if (present < sizeof *header)
        return b3solver_refuse(source, errors, "is cut short: it ends within its header");

    bool intact = header->checksum == header_checksum(tables, header);
    if (header->version > CONTAINER_VERSION)
        return b3solver_refuse(source, errors,
                               "is %sfrom a newer release: its format version is %" PRIu32
                               ", and this release reads up to %d",
                               intact ? "" : "altered, or ", header->version, CONTAINER_VERSION);
    if (!intact)
        return b3solver_refuse(source, errors, "is altered: its header fails its checksum");
    if (header->version == 0 || header->reserved[0] || header->reserved[1] || header->reserved[2])
        return b3solver_refuse(source, errors, "is inconsistent: its header has unknown values");
    if (header->total_bytes != source->bytes)
        return b3solver_refuse(source, errors,
                               "is %s: it has %" PRIu64 " bytes instead of %" PRIu64,
                               source->bytes < header->total_bytes ? "cut short" : "altered",
                               source->bytes, header->total_bytes);
    if (header->section_count == 0 || header->section_count > MAX_SECTIONS)
        return b3solver_refuse(source, errors, "is inconsistent: it claims %" PRIu32 " sections",
                               header->section_count);
    return true;
}

bool b3solver_read_layout(const byte_source *source, diagnostics *errors, container_layout *layout)
{
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    if (!read_header(source, errors, &tables, &layout->header) ||
        !read_within(source, errors, layout->sections, sizeof layout->header, table_bytes(layout)))
        return false;
    if (layout->header.table_checksum !=
        b3solver_checksum(&tables, 0, layout->sections, table_bytes(layout)))
        return b3solver_refuse(source, errors, "is altered: its section table fails its checksum");
    return true;
}

static bool verify_section(const byte_source *source, diagnostics *errors,
                           const checksum_tables *tables, const container_layout *layout,
                           uint32_t index)
{
    const section *part = &layout->sections[index];
    unsigned char chunk[CHUNK_BYTES];
    uint32_t checksum = 0;
    for (uint64_t done = 0; done < padded(part->bytes); done += sizeof chunk) {
        size_t bytes = (size_t)min_u64(padded(part->bytes) - done, sizeof chunk);
        if (!read_within(source, errors, chunk, part->offset + done, bytes))
            return false;
        checksum = b3solver_checksum(tables, checksum, chunk, bytes);
    }
    if (checksum != part->checksum)
        return b3solver_refuse(source, errors,
                               "is altered: section %" PRIu32 ", at byte %" PRIu64
                               ", fails its checksum",
                               index, part->offset);
    return true;
}

bool b3solver_read_description(const byte_source *source, diagnostics *errors,
                               const container_layout *layout, void *description, size_t bytes)
{
    const section *part = &layout->sections[0];
    if (part->role != ROLE_DESCRIPTION || part->bytes != bytes)
        return b3solver_refuse(source, errors, "is inconsistent: it lacks a description");
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    return verify_section(source, errors, &tables, layout, 0) &&
           read_within(source, errors, description, part->offset, bytes);
}

bool b3solver_match_layout(const byte_source *source, diagnostics *errors,
                           const container_layout *found, const container_layout *planned)
{
    if (found->header.total_bytes != planned->header.total_bytes)
        return b3solver_refuse(source, errors,
                               "is inconsistent: its counts call for %" PRIu64
                               " bytes, and it has %" PRIu64,
                               planned->header.total_bytes, found->header.total_bytes);
    bool same = found->header.version == planned->header.version &&
                found->header.section_count == planned->header.section_count;
    for (uint32_t i = 0; same && i < found->header.section_count; i++) {
        section expected = planned->sections[i];
        expected.checksum = found->sections[i].checksum;
        same = memcmp(&expected, &found->sections[i], sizeof expected) == 0;
    }
    return same ||
           b3solver_refuse(source, errors, "is inconsistent: its sections do not fit its counts");
}

bool b3solver_verify_sections(const byte_source *source, diagnostics *errors,
                              const container_layout *layout)
{
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    for (uint32_t i = 0; i < layout->header.section_count; i++) {
        if (!verify_section(source, errors, &tables, layout, i))
            return false;
    }
    return true;
}
