#include "backend/program_store.h"

#include "backend/error.h"
#include "backend/program.h"
#include "storage/checksum.h"
#include "storage/file.h"
#include "support/version.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_BINARY_BYTES = 1 << 30, NAME_BYTES = 32 };

typedef struct stored_program {
    program_key key;
    char path[MAX_PATH_BYTES + NAME_BYTES];
    diagnostics errors; /* its own, so that the call goes on */
} stored_program;

/* The name leaves the source out, so that builds of one release replace each other's files. */
static void locate(const runtime *rt, const char *options, stored_program *stored)
{
    checksum_tables tables;
    b3solver_make_checksum_tables(&tables);
    memset(stored, 0, sizeof *stored);
    program_key *key = &stored->key;
    snprintf(key->release, sizeof key->release, "%s", B3SOLVER_VERSION_TEXT);
    snprintf(key->platform, sizeof key->platform, "%s", rt->device.platform);
    snprintf(key->device, sizeof key->device, "%s", rt->device.name);
    snprintf(key->driver, sizeof key->driver, "%s", rt->device.driver);
    snprintf(key->options, sizeof key->options, "%s", options);
    snprintf(stored->path, sizeof stored->path, "%s/b3solver-%08" PRIx32 ".b3p", rt->program_folder,
             b3solver_checksum(&tables, 0, key, sizeof *key));
    key->source_checksum =
        b3solver_checksum(&tables, 0, b3solver_program_source, b3solver_program_source_size);
    key->source_bytes = (uint32_t)b3solver_program_source_size;
}

static const section *plan_program(uint64_t binary_bytes, container_layout *layout)
{
    b3solver_start_layout(layout, HOLDS_PROGRAM, sizeof(program_key));
    b3solver_add_section(layout, ROLE_AFTER, 0, binary_bytes);
    b3solver_place_sections(layout);
    return &layout->sections[1];
}

bool b3solver_examine_program(const byte_source *source, diagnostics *errors,
                              const program_key *key, section *binary)
{
    container_layout layout, planned;
    program_key found;
    if (!b3solver_read_layout(source, errors, &layout))
        return false;
    if (layout.header.kind != HOLDS_PROGRAM || layout.header.section_count != 2 ||
        layout.sections[1].bytes == 0 || layout.sections[1].bytes > MAX_BINARY_BYTES)
        return b3solver_refuse(source, errors, "holds something other than a program");
    if (!b3solver_read_description(source, errors, &layout, &found, sizeof found))
        return false;
    if (memcmp(&found, key, sizeof found) != 0)
        return b3solver_refuse(source, errors, "is for another device, driver or release");
    *binary = *plan_program(layout.sections[1].bytes, &planned);
    return b3solver_match_layout(source, errors, &layout, &planned) &&
           b3solver_verify_sections(source, errors, &layout);
}

static unsigned char *allocate(runtime *rt, diagnostics *errors, uint64_t bytes)
{
    unsigned char *memory = b3solver_allocate(&rt->allocator, bytes);
    if (!memory)
        b3solver_fail(errors, B3SOLVER_ERROR_OUT_OF_MEMORY,
                      "%" PRIu64 " bytes of host memory could not be allocated", bytes);
    return memory;
}

static cl_program from_binary(runtime *rt, stored_program *stored, const unsigned char *binary,
                              size_t bytes)
{
    cl_int result = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithBinary(rt->context, 1, &rt->device.id, &bytes, &binary, NULL, &result);
    if (!b3solver_cl_succeeded(&stored->errors, result, "clCreateProgramWithBinary"))
        return NULL;
    result = clBuildProgram(program, 1, &rt->device.id, stored->key.options, NULL, NULL);
    if (b3solver_cl_succeeded(&stored->errors, result, "clBuildProgram"))
        return program;
    clReleaseProgram(program);
    return NULL;
}

cl_program b3solver_fetch_program(runtime *rt, const char *options)
{
    stored_program stored;
    byte_source file;
    locate(rt, options, &stored);
    if (!b3solver_open_file(&stored.errors, stored.path, &file))
        return NULL;
    section part = {0};
    unsigned char *binary = b3solver_examine_program(&file, &stored.errors, &stored.key, &part)
                                ? allocate(rt, &stored.errors, part.bytes)
                                : NULL;
    cl_program program = NULL;
    if (binary && file.read(&file, &stored.errors, binary, part.offset, (size_t)part.bytes))
        program = from_binary(rt, &stored, binary, (size_t)part.bytes);
    b3solver_release(&rt->allocator, binary);
    b3solver_close_file(&file);
    if (!program)
        b3solver_log(&rt->errors, B3SOLVER_LOG_WARNING, "a stored program is of no use: %s",
                     stored.errors.message);
    return program;
}

static bool query(stored_program *stored, cl_program program, cl_program_info name, void *out,
                  size_t size, size_t *used)
{
    return b3solver_cl_succeeded(&stored->errors, clGetProgramInfo(program, name, size, out, used),
                                 "clGetProgramInfo");
}

/* A program has a binary for each device of its context, and the caller's may have several. */
static void write_program(runtime *rt, stored_program *stored, cl_program program)
{
    enum { MOST_DEVICES = 64 };
    cl_device_id devices[MOST_DEVICES];
    size_t sizes[MOST_DEVICES], used = 0, own = 0;
    unsigned char *binaries[MOST_DEVICES] = {0};
    if (!query(stored, program, CL_PROGRAM_DEVICES, devices, sizeof devices, &used))
        return;
    size_t count = used / sizeof(cl_device_id);
    while (own + 1 < count && devices[own] != rt->device.id)
        own++;
    if (!query(stored, program, CL_PROGRAM_BINARY_SIZES, sizes, count * sizeof(size_t), NULL))
        return;

    container_layout layout;
    const section *part = plan_program(sizes[own], &layout);
    unsigned char *image = allocate(rt, &stored->errors, layout.header.total_bytes);
    if (!image)
        return;
    binaries[own] = image + part->offset;
    if (query(stored, program, CL_PROGRAM_BINARIES, binaries, count * sizeof(void *), NULL)) {
        b3solver_seal_container(&layout, &stored->key, image);
        b3solver_replace_file(&stored->errors, stored->path, image,
                              (size_t)layout.header.total_bytes);
    }
    b3solver_release(&rt->allocator, image);
}

void b3solver_keep_program(runtime *rt, const char *options, cl_program program)
{
    stored_program stored;
    locate(rt, options, &stored);
    if (b3solver_make_folder(&stored.errors, rt->program_folder) == B3SOLVER_OK)
        write_program(rt, &stored, program);
    if (stored.errors.status != B3SOLVER_OK)
        b3solver_log(&rt->errors, B3SOLVER_LOG_WARNING, "a compiled program was not kept: %s",
                     stored.errors.message);
}
