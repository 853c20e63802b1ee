/* Windows' counterparts of the POSIX calls that take a path. Each returns -1 and sets errno on
 * failure: EBUSY if the file stays in another program's hands. A path that is not valid UTF-8 is
 * taken to be in the process's code page, and none is held to MAX_PATH. */
#ifndef B3SOLVER_STORAGE_WINDOWS_FILES_H
#define B3SOLVER_STORAGE_WINDOWS_FILES_H

#include <stdbool.h>

bool b3solver_windows_is_special(const char *path); /* a folder, device or pipe */

/* These two return a descriptor. The second refuses a file that exists. */
int b3solver_windows_open(const char *path);
int b3solver_windows_create(const char *path);

int b3solver_windows_rename(const char *from, const char *to);
int b3solver_windows_unlink(const char *path);
int b3solver_windows_mkdir(const char *path);

#endif
