#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "files.h"

#include "harness/console.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct named_file {
    const char *role, *path;
    bool found;
    struct stat facts;
    const char *new_name; /* if it does not exist yet, and `facts` are its folder's */
} named_file;

static named_file look_up(const char *role, const char *path)
{
    named_file file = {.role = role, .path = path, .new_name = ""};
    if (path == NULL) {
        return file;
    }
    if (stat(path, &file.facts) == 0) {
        file.found = S_ISREG(file.facts.st_mode);
        return file;
    }
    const char *slash = strrchr(path, '/');
    char folder[4096];
    file.new_name = slash != NULL ? slash + 1 : path;
    snprintf(folder, sizeof folder, "%.*s.", (int)(file.new_name - path), path);
    file.found = stat(folder, &file.facts) == 0;
    return file;
}

#ifdef _WIN32
/* Its stat gives files no numbers. */
static bool are_one(const named_file *a, const named_file *b)
{
    char first[4096], second[4096];
    return a->found && b->found && _fullpath(first, a->path, sizeof first) != NULL &&
           _fullpath(second, b->path, sizeof second) != NULL && _stricmp(first, second) == 0;
}
#else
static bool are_one(const named_file *a, const named_file *b)
{
    return a->found && b->found && a->facts.st_dev == b->facts.st_dev &&
           a->facts.st_ino == b->facts.st_ino && strcmp(a->new_name, b->new_name) == 0;
}
#endif

bool bench_check_files(const bench_settings *settings)
{
    const named_file files[] = {look_up("--replay", settings->replay_path),
                                look_up("--capture", settings->capture_path),
                                look_up("--trace", settings->trace_path),
                                look_up("B3SOLVER_CAPTURE", getenv("B3SOLVER_CAPTURE")),
                                look_up("the standard output", "/dev/stdout")};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        for (size_t k = 0; k < i; k++) {
            if (are_one(&files[k], &files[i])) {
                return bench_fail("%s and %s are the same file, %s", files[k].role, files[i].role,
                                  files[k].path);
            }
        }
    }
    return true;
}
