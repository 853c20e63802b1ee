/* Embeds a file in a C program as an array of bytes.
 *
 *     stringify SYMBOL ROOT INPUT OUTPUT DEPFILE
 *
 * OUTPUT defines `const unsigned char SYMBOL[]`, which ends with an added zero, and
 * `const size_t SYMBOL_size`, which does not count that zero. INPUT, and the name in each line that
 * starts with #include "name", is a path from ROOT. Such a line is replaced by that file. A file
 * whose first directive is #ifndef is taken to have an include guard and is embedded only once, so
 * its first include must not be under a condition. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_GUARDED = 256, NAME_BYTES = 256, PATH_BYTES = 4096, BYTES_A_LINE = 24 };

static const char *root;
static FILE *output, *depfile;
static size_t embedded_bytes;
static char guarded[MAX_GUARDED][NAME_BYTES];
static size_t guarded_count;

static void fail(const char *path, const char *cause)
{
    fprintf(stderr, "stringify: %s: %s\n", path, cause);
    exit(EXIT_FAILURE);
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        fail(path, strerror(errno));
    return file;
}

static void close_file(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        fail(path, strerror(errno));
}

/* Numbers rather than a string literal, whose length compilers limit. */
static void emit(const char *text)
{
    for (; *text; text++)
        fprintf(output, "%s%u,", embedded_bytes++ % BYTES_A_LINE == 0 ? "\n" : "",
                (unsigned)(unsigned char)*text);
}

/* Makes build logs name the original file and line. */
static void emit_position(unsigned long line, const char *name)
{
    char directive[NAME_BYTES + 32];
    snprintf(directive, sizeof directive, "\n#line %lu \"%s\"\n", line, name);
    emit(directive);
}

static void note_dependency(const char *path)
{
    fputc(' ', depfile);
    for (; *path; path++) {
        if (strchr(" #$", *path))
            fputc(*path == '$' ? '$' : '\\', depfile);
        fputc(*path, depfile);
    }
}

static void note_guard(const char *name)
{
    if (guarded_count == MAX_GUARDED)
        fail(name, "there are too many headers");
    snprintf(guarded[guarded_count++], NAME_BYTES, "%s", name);
}

static void embed(const char *name, int depth)
{
    for (size_t i = 0; i < guarded_count; i++)
        if (strcmp(guarded[i], name) == 0)
            return;
    if (depth == MAX_DEPTH)
        fail(name, "its includes go round in a circle");
    char path[PATH_BYTES], line[PATH_BYTES], included[NAME_BYTES];
    snprintf(path, sizeof path, "%s/%s", root, name);
    FILE *file = open_file(path, "rb");
    note_dependency(path);
    emit_position(1, name);
    bool any_directive = false;
    for (unsigned long number = 1; fgets(line, sizeof line, file); number++) {
        if (!any_directive && strncmp(line, "#ifndef", strlen("#ifndef")) == 0)
            note_guard(name);
        any_directive = any_directive || line[0] == '#';
        if (sscanf(line, "#include \"%255[^\"]", included) == 1) {
            embed(included, depth + 1);
            emit_position(number + 1, name);
        } else {
            emit(line);
        }
    }
    close_file(file, path);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        fail("usage", "stringify SYMBOL ROOT INPUT OUTPUT DEPFILE");
    const char *symbol = argv[1];
    root = argv[2];
    output = open_file(argv[4], "w");
    depfile = open_file(argv[5], "w");
    fprintf(depfile, "%s:", argv[4]);
    fprintf(output, "#include <stddef.h>\nconst unsigned char %s[] = {", symbol);
    embed(argv[3], 0);
    fprintf(output, "0};\nconst size_t %s_size = sizeof %s - 1;\n", symbol, symbol);
    fputc('\n', depfile);
    close_file(output, argv[4]);
    close_file(depfile, argv[5]);
    return EXIT_SUCCESS;
}
