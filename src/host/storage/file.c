/* Descriptors rather than stdio, which allocates behind the caller's allocator. */
#define _XOPEN_SOURCE 700        /* NOLINT(bugprone-reserved-identifier) */
#define _CRT_NONSTDC_NO_WARNINGS /* NOLINT(bugprone-reserved-identifier) */
#define _CRT_SECURE_NO_WARNINGS  /* NOLINT(bugprone-reserved-identifier) */

#include "storage/file.h"

#include "support/clock.h"
#include "support/integers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32
#include "storage/windows_files.h"

#include <io.h>
#include <process.h>

#define SEPARATORS "/\\:"
#define flush_to_disk _commit
#define seek _lseeki64
#define is_special b3solver_windows_is_special
#define open_to_read b3solver_windows_open
#define create_like(path, model) b3solver_windows_create(path)
#define rename_over b3solver_windows_rename
#define remove_file b3solver_windows_unlink
#define make_folder b3solver_windows_mkdir
#define read_link(path, to, bytes) (-1)
#define cause_of(error) ((error) == EBUSY ? "it is open in another program" : strerror(error))
#else
#include <unistd.h>

#define SEPARATORS "/"
#define flush_to_disk fsync
#define seek lseek
#define open_to_read(path) open(path, O_RDONLY | O_CLOEXEC)
#define rename_over rename
#define remove_file unlink
#define make_folder(path) mkdir(path, 0777)
#define read_link readlink
#define cause_of strerror

/* Opening a pipe could block for ever, and renaming over a device would remove it. */
static bool is_special(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

/* A new file, with the mode of `model` if that exists. */
static int create_like(const char *path, const char *model)
{
    struct stat old;
    bool replaces = stat(model, &old) == 0;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
    if (descriptor >= 0 && replaces) /* a file system with no modes may refuse */
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}
#endif

enum { MAX_TRANSFER_BYTES = 1 << 30 }; /* Windows counts them in an int */
enum { MAX_LINKS = 40 };

static b3solver_status fail_io(diagnostics *errors, const char *verb, const char *path,
                               const char *cause)
{
    return b3solver_fail(errors, B3SOLVER_ERROR_IO, "cannot %s %s: %s", verb, path, cause);
}

static bool read_file(const byte_source *source, diagnostics *errors, void *to, uint64_t offset,
                      size_t bytes)
{
    const char *cause = NULL;
    if (seek(source->descriptor, (int64_t)offset, SEEK_SET) < 0)
        cause = strerror(errno);
    for (size_t done = 0; !cause && done < bytes;) {
        int64_t got = read(source->descriptor, (char *)to + done,
                           (unsigned)min_u64(bytes - done, MAX_TRANSFER_BYTES));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            cause = "it shrank while being read";
        else if (errno != EINTR)
            cause = strerror(errno);
    }
    if (cause)
        fail_io(errors, "read", source->name, cause);
    return !cause;
}

bool b3solver_open_file(diagnostics *errors, const char *path, byte_source *source)
{
    if (is_special(path)) {
        fail_io(errors, "read", path, "it is not a regular file");
        return false;
    }
    int descriptor = open_to_read(path);
    int64_t end = descriptor < 0 ? -1 : seek(descriptor, 0, SEEK_END);
    if (end < 0) {
        fail_io(errors, "read", path, cause_of(errno));
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    *source = (byte_source){
        .name = path, .bytes = (uint64_t)end, .read = read_file, .descriptor = descriptor};
    return true;
}

void b3solver_close_file(byte_source *source)
{
    close(source->descriptor);
}

/* Returns 0, or the errno of the first failure. */
static int write_and_close(int descriptor, const char *data, size_t bytes)
{
    int error = 0;
    for (size_t done = 0; !error && done < bytes;) {
        int64_t put =
            write(descriptor, data + done, (unsigned)min_u64(bytes - done, MAX_TRANSFER_BYTES));
        if (put > 0)
            done += (size_t)put;
        else if (put == 0)
            error = ENOSPC;
        else if (errno != EINTR)
            error = errno;
    }
    /* Or a power cut could leave the new name on contents that never reached the disk. */
    if (!error && flush_to_disk(descriptor) != 0)
        error = errno;
    if (close(descriptor) != 0 && !error)
        error = errno;
    return error;
}

/* Puts another name after the last separator. Returns whether it fits. */
static bool rename_in_folder(char path[MAX_PATH_BYTES], const char *name)
{
    size_t folder = name[0] == '/' ? 0 : strlen(path);
    while (folder > 0 && !strchr(SEPARATORS, path[folder - 1]))
        folder--;
    return (size_t)snprintf(path + folder, MAX_PATH_BYTES - folder, "%s", name) <
           MAX_PATH_BYTES - folder;
}

/* Unlike realpath, this allocates nothing and takes a link whose file does not exist yet. Returns 0
 * or an errno. */
static int follow_links(char path[MAX_PATH_BYTES])
{
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[MAX_PATH_BYTES];
        int64_t length = read_link(path, next, sizeof next - 1);
        if (length < 0)
            return 0;
        next[length] = '\0';
        if (!rename_in_folder(path, next))
            return ENAMETOOLONG;
    }
    return ELOOP;
}

/* Returns 0 or an errno. */
static int write_beside(const char *path, const void *data, size_t bytes)
{
    /* Threads differ in their stacks, and processes in their ids. */
    char temporary[MAX_PATH_BYTES], name[48];
    snprintf(name, sizeof name, "b3solver-%ld-%08" PRIx32 ".tmp", (long)getpid(),
             (uint32_t)(b3solver_clock_ns() + (uintptr_t)temporary));
    snprintf(temporary, sizeof temporary, "%s", path);
    if (!rename_in_folder(temporary, name))
        return ENAMETOOLONG;
    int descriptor = create_like(temporary, path);
    if (descriptor < 0)
        return errno;
    int error = write_and_close(descriptor, data, bytes);
    if (!error && rename_over(temporary, path) != 0)
        error = errno;
    if (error)
        remove_file(temporary);
    return error;
}

b3solver_status b3solver_replace_file(diagnostics *errors, const char *path, const void *data,
                                      size_t bytes)
{
    if (is_special(path))
        return fail_io(errors, "write", path, "it is not a regular file");
    char file[MAX_PATH_BYTES];
    int error = (size_t)snprintf(file, sizeof file, "%s", path) < sizeof file ? follow_links(file)
                                                                              : ENAMETOOLONG;
    if (!error)
        error = write_beside(file, data, bytes);
    return error ? fail_io(errors, "write", path, cause_of(error)) : B3SOLVER_OK;
}

b3solver_status b3solver_make_folder(diagnostics *errors, const char *path)
{
    char above[MAX_PATH_BYTES];
    for (size_t end = 1; path[end] != '\0'; end++) {
        if (!strchr(SEPARATORS, path[end]))
            continue;
        snprintf(above, sizeof above, "%.*s", (int)end, path);
        make_folder(above); /* a failure that matters shows below */
    }
    if (make_folder(path) != 0 && errno != EEXIST)
        return fail_io(errors, "make", path, cause_of(errno));
    return B3SOLVER_OK;
}
