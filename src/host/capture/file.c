/* Descriptors rather than stdio, which allocates behind the caller's allocator. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "capture/file.h"

#include "support/clock.h"
#include "support/integers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include <io.h>
#include <windows.h>

#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)
#define flush_to_disk _commit

/* Windows' rename refuses to replace a file. */
static int rename_over(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return 0;
    errno = EACCES;
    return -1;
}
#else
#define OPEN_FLAGS O_CLOEXEC
#define flush_to_disk fsync
#define rename_over rename
#endif

enum { MAX_TRANSFER_BYTES = 1 << 30 }; /* Windows counts them in an int */

static b3solver_status fail_io(diagnostics *errors, const char *verb, const char *path,
                               const char *cause)
{
    return b3solver_fail(errors, B3SOLVER_ERROR_IO, "cannot %s %s: %s", verb, path, cause);
}

/* Opening a pipe could block for ever, and renaming over a device would remove it. */
static bool is_special(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

static bool read_file(const byte_source *source, diagnostics *errors, void *to, uint64_t offset,
                      size_t bytes)
{
    const char *cause = NULL;
    if (lseek(source->descriptor, (off_t)offset, SEEK_SET) < 0)
        cause = strerror(errno);
    for (size_t done = 0; !cause && done < bytes;) {
        ssize_t got = read(source->descriptor, (char *)to + done,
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
    int descriptor = open(path, O_RDONLY | OPEN_FLAGS);
    off_t end = descriptor < 0 ? -1 : lseek(descriptor, 0, SEEK_END);
    if (end < 0) {
        fail_io(errors, "read", path, strerror(errno));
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
        ssize_t put =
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

b3solver_status b3solver_replace_file(diagnostics *errors, const char *path, const void *data,
                                      size_t bytes)
{
    if (is_special(path))
        return fail_io(errors, "write", path, "it is not a regular file");

    /* Threads differ in their stacks, and processes in their ids. */
    char temporary[MAX_PATH_BYTES];
    uint32_t stamp = (uint32_t)(b3solver_clock_ns() + (uintptr_t)temporary);
    int length = snprintf(temporary, sizeof temporary, "%s.%ld-%08" PRIx32 ".tmp", path,
                          (long)getpid(), stamp);
    if (length < 0 || length >= (int)sizeof temporary)
        return fail_io(errors, "write", path, strerror(ENAMETOOLONG));
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0666);
    if (descriptor < 0)
        return fail_io(errors, "write", path, strerror(errno));

    int error = write_and_close(descriptor, data, bytes);
    if (!error && rename_over(temporary, path) != 0)
        error = errno;
    if (!error)
        return B3SOLVER_OK;
    unlink(temporary);
    return fail_io(errors, "write", path, strerror(error));
}
