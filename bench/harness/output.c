#include "output.h"

#include "console.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LABEL_WIDTH 28
#define MIN_COLUMN_WIDTH 10

void bench_write_json_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *c = (const unsigned char *)text; *c != '\0'; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\') {
            fprintf(file, "\\u%04x", *c);
        } else {
            fputc(*c, file);
        }
    }
    fputc('"', file);
}

/* Aligned to the right in `width`, or to the left if that is negative. */
static void print_label(const char *key, int width)
{
    char label[64];
    snprintf(label, sizeof label, "%s", key);
    for (char *c = label; (c = strchr(c, '_')) != NULL;) {
        *c = ' ';
    }
    printf("%*s", width, label);
}

static void print_number(const bench_output *out, double number, int width)
{
    if (!isfinite(number)) {
        printf("%*s", width, out->json ? "null" : "-");
    } else if (fabs(number) >= 1e4 && fabs(number) < 1e15) {
        printf("%*.0f", width, number);
    } else {
        printf("%*.*g", width, out->json ? 6 : 4, number);
    }
}

static void put_key(bench_output *out, const char *key)
{
    if (out->fields++ > 0) {
        fputs(out->json ? ", " : "\n", stdout);
    }
    if (out->json) {
        printf("\"%s\": ", key);
    } else {
        print_label(key, -LABEL_WIDTH);
    }
}

void bench_begin_record(bench_output *out, const char *kind, const bench_station *station,
                        const bench_case *item)
{
    bench_clear_progress();
    out->fields = 0;
    if (out->json) {
        putchar('{');
        bench_put_text(out, "kind", kind);
    } else if (out->records > 0) {
        putchar('\n');
    }
    out->records++;
    bench_put_text(out, "version", b3solver_version());
    bench_put_text(out, "device", station->device.name);
    bench_put_text(out, "driver", station->device.driver);
    if (item != NULL) {
        bench_put_text(out, "scene", item->name);
        bench_put_count(out, "size", item->size);
    }
}

void bench_end_record(bench_output *out)
{
    puts(out->json ? "}" : "");
    fflush(stdout);
}

void bench_put_text(bench_output *out, const char *key, const char *text)
{
    put_key(out, key);
    if (out->json) {
        bench_write_json_string(stdout, text);
    } else {
        fputs(text, stdout);
    }
}

void bench_put_count(bench_output *out, const char *key, uint64_t count)
{
    put_key(out, key);
    printf("%" PRIu64, count);
}

void bench_put_flag(bench_output *out, const char *key, bool flag)
{
    put_key(out, key);
    fputs(out->json ? (flag ? "true" : "false") : (flag ? "yes" : "no"), stdout);
}

void bench_put_hash(bench_output *out, const char *key, uint64_t hash)
{
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    bench_put_text(out, key, digits);
}

void bench_put_number(bench_output *out, const char *key, double number)
{
    put_key(out, key);
    print_number(out, number, 0);
}

void bench_put_timing(bench_output *out, const bench_timing *timing)
{
    bench_put_count(out, "repeats", timing->repeats);
    bench_put_number(out, "median_ms", timing->median_ms);
    bench_put_number(out, "min_ms", timing->min_ms);
    bench_put_number(out, "max_ms", timing->max_ms);
}

static int column_width(const char *column)
{
    int length = (int)strlen(column);
    return 2 + (length > MIN_COLUMN_WIDTH ? length : MIN_COLUMN_WIDTH);
}

void bench_begin_table(bench_output *out, const char *key, const char *const *columns)
{
    out->columns = columns;
    out->rows = 0;
    if (out->json) {
        put_key(out, key);
        putchar('[');
        return;
    }
    putchar('\n');
    put_key(out, key);
    for (; *columns != NULL; columns++) {
        print_label(*columns, column_width(*columns));
    }
}

void bench_put_row(bench_output *out, const char *name, const double *numbers)
{
    if (out->json) {
        fputs(out->rows++ > 0 ? ", {\"name\": " : "{\"name\": ", stdout);
        bench_write_json_string(stdout, name);
    } else {
        printf("\n  %-*s", LABEL_WIDTH - 2, name);
    }
    for (size_t i = 0; out->columns[i] != NULL; i++) {
        if (out->json) {
            printf(", \"%s\": ", out->columns[i]);
        }
        print_number(out, numbers[i], out->json ? 0 : column_width(out->columns[i]));
    }
    fputs(out->json ? "}" : "", stdout);
    fflush(stdout);
}

void bench_end_table(bench_output *out)
{
    fputs(out->json ? "]" : "", stdout);
}

bool bench_make_folder(const char *path)
{
#ifdef _WIN32
    int failed = mkdir(path);
#else
    int failed = mkdir(path, 0777);
#endif
    return !failed || errno == EEXIST || bench_fail("cannot create %s: %s", path, strerror(errno));
}

int bench_exit_status(bool succeeded)
{
    bench_clear_progress();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        succeeded = bench_fail("cannot write the results");
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
