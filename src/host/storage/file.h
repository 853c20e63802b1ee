/* The library's only use of the file system. */
#ifndef B3SOLVER_STORAGE_FILE_H
#define B3SOLVER_STORAGE_FILE_H

#include "storage/container.h"

enum { MAX_PATH_BYTES = 4096 };

/* Opens a regular file, or fails the call and returns false. `path` must outlast the source. */
bool b3solver_open_file(diagnostics *errors, const char *path, byte_source *source);
void b3solver_close_file(byte_source *source);

/* Whatever happens, `path` ends up with all of the new contents or as it was. A link
 * stays one, and an old file's mode is kept. */
b3solver_status b3solver_replace_file(diagnostics *errors, const char *path, const void *data,
                                      size_t bytes);

/* Makes it, and any folders above it that are missing. `path` is shorter than MAX_PATH_BYTES. */
b3solver_status b3solver_make_folder(diagnostics *errors, const char *path);

#endif
