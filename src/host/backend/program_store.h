/* Compiled programs, kept as files in a folder of the caller's. Nothing here fails a call: a file
 * that cannot be used is a reason to compile, and one that cannot be written gets a warning. */
#ifndef B3SOLVER_BACKEND_PROGRAM_STORE_H
#define B3SOLVER_BACKEND_PROGRAM_STORE_H

#include "backend/runtime.h"
#include "storage/container.h"

enum { BUILD_OPTIONS_BYTES = 128 };

/* All that a compiled program depends on. Texts are padded with zeros. */
typedef struct program_key {
    char release[32];
    char platform[128];
    char device[256];
    char driver[128];
    char options[BUILD_OPTIONS_BYTES];
    uint32_t source_checksum, source_bytes;
} program_key;

/* The built program, or NULL if the folder has none that is sound. */
cl_program b3solver_fetch_program(runtime *rt, const char *options);

void b3solver_keep_program(runtime *rt, const char *options, cl_program program);

/* Checks every byte of a stored program, and finds the driver's binary in it. Drivers crash on a
 * damaged one. */
bool b3solver_examine_program(const byte_source *source, diagnostics *errors,
                              const program_key *key, section *binary);

#endif
