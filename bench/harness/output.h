/* Results on the standard output stream: one JSON object a line, or the same keys for reading. */
#ifndef B3SOLVER_BENCH_OUTPUT_H
#define B3SOLVER_BENCH_OUTPUT_H

#include "harness/flags.h"
#include "harness/station.h"
#include "harness/timing.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_output {
    bool json;
    uint32_t records, fields, rows; /* written so far: in all, in the record, in the table */
    const char *const *columns;
} bench_output;

/* Starts a record with the device and, unless `item` is NULL, the scene. `kind` says which other
 * keys it has. */
void bench_begin_record(bench_output *out, const char *kind, const bench_station *station,
                        const bench_case *item);
void bench_end_record(bench_output *out);

void bench_put_text(bench_output *out, const char *key, const char *text);
void bench_put_count(bench_output *out, const char *key, uint64_t count);
void bench_put_flag(bench_output *out, const char *key, bool flag);
void bench_put_hash(bench_output *out, const char *key, uint64_t hash);
/* One that is not finite is written as null. */
void bench_put_number(bench_output *out, const char *key, double number);
void bench_put_timing(bench_output *out, const bench_timing *timing);

/* An array of objects, each with a "name" and a number for each column. NULL ends `columns`. */
void bench_begin_table(bench_output *out, const char *key, const char *const *columns);
void bench_put_row(bench_output *out, const char *name, const double *numbers);
void bench_end_table(bench_output *out);

void bench_write_json_string(FILE *file, const char *text);

/* Succeeds if it is there already. */
bool bench_make_folder(const char *path);

/* The exit status of a program whose work ended in this way. Lost output is a failure. */
int bench_exit_status(bool succeeded);

#ifdef __cplusplus
}
#endif

#endif
