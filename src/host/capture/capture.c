/* Lays captures out, and saves and loads them. */
#include "capture/capture.h"

#include "api/solver.h"
#include "backend/buffer.h"
#include "storage/file.h"
#include "support/version.h"

#include <stdio.h>
#include <string.h>

/* No device has such a buffer, and sums of them cannot wrap. */
#define MAX_SAVED_BUFFER_BYTES (UINT64_C(1) << 48)

static size_t description_bytes(uint32_t kind, uint32_t version)
{
    size_t of_solve = version > 1 ? sizeof(saved_solve) : offsetof(saved_solve, typed_joint_count);
    return sizeof(saved_origin) + (kind == HOLDS_SOLVE ? of_solve : sizeof(saved_launch));
}

static void plan_solve(const saved_solve *solve, container_layout *layout)
{
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        if (!saved_solve_has(solve, array))
            continue;
        if (b3solver_array_kinds[array].read)
            b3solver_add_section(layout, ROLE_BEFORE, array, saved_array_bytes(solve, array));
        if (is_written(params_of_saved(solve).flags, array))
            b3solver_add_section(layout, ROLE_AFTER, array, saved_array_bytes(solve, array));
    }
}

static void plan_launch(const saved_launch *launch, container_layout *layout)
{
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const saved_argument *argument = &launch->arguments[i];
        if (argument->kind == SAVED_BUFFER || argument->kind == SAVED_CONSTANT)
            b3solver_add_section(layout, ROLE_BEFORE, i, argument->bytes);
        if (argument->kind == SAVED_BUFFER)
            b3solver_add_section(layout, ROLE_AFTER, i, argument->bytes);
    }
}

static bool needs_version_2(const saved_solve *solve)
{
    return solve->arrays >> ARRAY_ORIENTATIONS ||
           (params_of_saved(solve).flags & B3SOLVER_FLAG_MOVE_BODIES) ||
           (float_bits(solve->rest_speed) | float_bits(solve->rest_time)) != 0;
}

static void plan(container_kind kind, const capture_description *description,
                 container_layout *layout)
{
    /* The oldest version that can hold it, so that most files open in older releases too. */
    uint32_t version = kind == HOLDS_SOLVE && needs_version_2(&description->solve) ? 2 : 1;
    b3solver_start_layout(layout, kind, description_bytes(kind, version));
    layout->header.version = version;
    if (kind == HOLDS_SOLVE)
        plan_solve(&description->solve, layout);
    else
        plan_launch(&description->launch, layout);
    b3solver_place_sections(layout);
}

static b3solver_capture *allocate_capture(runtime *rt, const capture_description *description,
                                          const container_layout *layout)
{
    b3solver_capture *capture =
        b3solver_allocate_or_fail(rt, sizeof *capture + layout->header.total_bytes);
    if (!capture)
        return NULL;
    capture->allocator = rt->allocator;
    capture->description = *description;
    capture->layout = *layout;
    return capture;
}

b3solver_capture *b3solver_new_capture(runtime *rt, container_kind kind,
                                       const capture_description *description)
{
    container_layout layout;
    plan(kind, description, &layout);
    b3solver_capture *capture = allocate_capture(rt, description, &layout);
    if (!capture)
        return NULL;
    saved_origin *origin = &capture->description.origin;
    memset(origin, 0, sizeof *origin);
    snprintf(origin->version, sizeof origin->version, "%s", B3SOLVER_VERSION_TEXT);
    snprintf(origin->device, sizeof origin->device, "%s", rt->device.name);
    snprintf(origin->driver, sizeof origin->driver, "%s", rt->device.driver);
    return capture;
}

void b3solver_seal_capture(b3solver_capture *capture)
{
    b3solver_seal_container(&capture->layout, &capture->description, capture->image);
}

void *b3solver_capture_section(const b3solver_capture *capture, section_role role, uint32_t id)
{
    const section *part = b3solver_find_section(&capture->layout, role, id);
    return part ? (void *)(capture->image + part->offset) : NULL;
}

void b3solver_free_capture(b3solver_capture *capture)
{
    if (!capture)
        return;
    host_allocator allocator = capture->allocator;
    b3solver_release(&allocator, capture);
}

b3solver_status b3solver_save_capture(b3solver *solver, const b3solver_capture *capture,
                                      const char *path)
{
    b3solver_status status = enter_solver(solver);
    if (status != B3SOLVER_OK)
        return status;
    diagnostics *errors = &solver->rt.errors;
    if (!capture || !path)
        return b3solver_fail(errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "%s is NULL",
                             capture ? "path" : "capture");
    return b3solver_replace_file(errors, path, capture->image,
                                 (size_t)capture->layout.header.total_bytes);
}

/* ---- Loading. Each `fault_of` function returns what is wrong, or
 * NULL. ------------------------ */

#define IS_TEXT(field) (memchr(field, 0, sizeof(field)) != NULL)

static const char *fault_of_solve(const saved_solve *solve)
{
    const uint32_t *counts = solve->counts;
    if (counts[PER_BODY] > B3SOLVER_MAX_BODIES || counts[PER_ROW] > B3SOLVER_MAX_ROWS ||
        (uint64_t)counts[PER_CONTACT] + counts[PER_JOINT] + solve->typed_joint_count >
            B3SOLVER_MAX_CONTACTS)
        return "a count is past the library's limits";
    if (solve->params[0] != sizeof solve->params || solve->bullet3 > 1 || solve->on_device > 1 ||
        solve->arrays >> ARRAY_COUNT != 0 || solve->status > B3SOLVER_ERROR_FORMAT ||
        solve->reserved != 0)
        return "its description has unknown values";
    if (solve->bullet3 &&
        (counts[PER_JOINT] != 0 || counts[PER_ROW] != 0 || solve->typed_joint_count != 0))
        return "a Bullet3 solve has joints";
    for (caller_array array = 0; array < ARRAY_COUNT; array++) {
        const array_kind *kind = &b3solver_array_kinds[array];
        bool possible =
            (solve->bullet3 ? kind->bullet3 : kind->native) && saved_count(solve, kind->per) > 0;
        if (saved_solve_has(solve, array) ? !possible : possible && kind->required)
            return "its arrays do not fit its counts";
    }
    return NULL;
}

static bool is_sound_argument(const saved_launch *launch, uint32_t index)
{
    const saved_argument *argument = &launch->arguments[index];
    if (argument->kind == SAVED_ALIAS)
        return argument->bytes == 0 && argument->alias_of < index &&
               launch->arguments[argument->alias_of].kind == SAVED_BUFFER;
    if (argument->alias_of != 0)
        return false;
    switch (argument->kind) {
    case SAVED_BUFFER:
        return argument->bytes > 0 && argument->bytes <= MAX_SAVED_BUFFER_BYTES;
    case SAVED_CONSTANT:
        return argument->bytes > 0 && argument->bytes <= MAX_SAVED_CONSTANT_BYTES;
    case SAVED_LOCAL:
        return argument->bytes > 0 && argument->bytes <= UINT32_MAX;
    case SAVED_NULL:
        return argument->bytes == 0;
    default:
        return false;
    }
}

static const char *fault_of_launch(const saved_launch *launch)
{
    if (!IS_TEXT(launch->kernel) || launch->reserved != 0)
        return "its description has unknown values";
    if (launch->group_count == 0 || launch->group_size == 0 || launch->lanes == 0 ||
        launch->group_size > launch->group_limit)
        return "its launch has impossible sizes";
    if (launch->argument_count > MAX_SAVED_ARGUMENTS)
        return "its launch has too many arguments";
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        if (!is_sound_argument(launch, i))
            return "an argument has an impossible kind or size";
    }
    return NULL;
}

static const char *fault_of_description(uint32_t kind, const capture_description *description)
{
    const saved_origin *origin = &description->origin;
    if (!IS_TEXT(origin->version) || !IS_TEXT(origin->device) || !IS_TEXT(origin->driver))
        return "a name has no end";
    return kind == HOLDS_SOLVE ? fault_of_solve(&description->solve)
                               : fault_of_launch(&description->launch);
}

/* Checks every byte of the source, without allocating. */
static bool examine(const byte_source *source, diagnostics *errors,
                    capture_description *description, container_layout *layout)
{
    if (!b3solver_read_layout(source, errors, layout))
        return false;
    uint32_t kind = layout->header.kind;
    if (kind != HOLDS_SOLVE && kind != HOLDS_LAUNCH)
        return b3solver_refuse(source, errors, "is not a capture: it holds %s",
                               kind == HOLDS_CACHE     ? "a warm-start cache"
                               : kind == HOLDS_PROGRAM ? "compiled kernels"
                                                       : "data that a newer release may know");
    memset(description, 0, sizeof *description);
    if (!b3solver_read_description(source, errors, layout, description,
                                   description_bytes(kind, layout->header.version)))
        return false;
    const char *fault = fault_of_description(kind, description);
    if (fault)
        return b3solver_refuse(source, errors, "is inconsistent: %s", fault);
    container_layout planned;
    plan(kind, description, &planned);
    return b3solver_match_layout(source, errors, layout, &planned) &&
           b3solver_verify_sections(source, errors, layout);
}

static b3solver_capture *read_capture(runtime *rt, const byte_source *source)
{
    capture_description description;
    container_layout layout;
    if (!examine(source, &rt->errors, &description, &layout))
        return NULL;
    b3solver_capture *capture = allocate_capture(rt, &description, &layout);
    if (!capture)
        return NULL;
    /* A file may have changed since it was examined, so what is kept is verified again. */
    byte_source kept = b3solver_memory_source(source->name, capture->image, (size_t)source->bytes);
    if (source->read(source, &rt->errors, capture->image, 0, (size_t)source->bytes) &&
        (source->memory || b3solver_verify_sections(&kept, &rt->errors, &layout)))
        return capture;
    b3solver_free_capture(capture);
    return NULL;
}

/* `input` is the argument that `name` names. */
static b3solver_status begin_loading(b3solver *solver, const char *name, bool input,
                                     b3solver_capture **out)
{
    if (out)
        *out = NULL;
    b3solver_status status = enter_solver(solver);
    if (status == B3SOLVER_OK && (!input || !out))
        status = b3solver_fail(&solver->rt.errors, B3SOLVER_ERROR_INVALID_ARGUMENT, "%s is NULL",
                               input ? "out" : name);
    return status;
}

b3solver_status b3solver_load_capture(b3solver *solver, const char *path, b3solver_capture **out)
{
    b3solver_status status = begin_loading(solver, "path", path != NULL, out);
    if (status != B3SOLVER_OK || !out)
        return status;
    byte_source source;
    if (b3solver_open_file(&solver->rt.errors, path, &source)) {
        *out = read_capture(&solver->rt, &source);
        b3solver_close_file(&source);
    }
    return solver->rt.errors.status;
}

b3solver_status b3solver_decode_capture(b3solver *solver, const void *data, size_t bytes,
                                        b3solver_capture **out)
{
    b3solver_status status = begin_loading(solver, "data", data != NULL || bytes == 0, out);
    if (status != B3SOLVER_OK || !out)
        return status;
    byte_source source = b3solver_memory_source("the capture", data, bytes);
    *out = read_capture(&solver->rt, &source);
    return solver->rt.errors.status;
}
