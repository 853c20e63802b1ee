#include "storage/windows_files.h"

#include "storage/file.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

/* Windows' limit for the path of a folder, unless it starts with \\?\. */
enum { MAX_PLAIN_PATH = MAX_PATH - 12, PREFIX_ROOM = 8 };
enum { MAX_TRIES = 100, PAUSE_MS = 10 };

typedef struct wide_path {
    const wchar_t *text; /* within the buffer */
    wchar_t buffer[PREFIX_ROOM + MAX_PATH_BYTES];
} wide_path;

static int fail_with(int error)
{
    errno = error;
    return -1;
}

static int fail_as_windows_did(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        return fail_with(ENOENT);
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return fail_with(EACCES);
    case ERROR_SHARING_VIOLATION:
        return fail_with(EBUSY);
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return fail_with(EEXIST);
    case ERROR_DISK_FULL:
        return fail_with(ENOSPC);
    case ERROR_FILENAME_EXCED_RANGE:
        return fail_with(ENAMETOOLONG);
    case ERROR_INVALID_NAME:
        return fail_with(EINVAL);
    default:
        return fail_with(EIO);
    }
}

static bool starts_with(const wchar_t *text, const wchar_t *start)
{
    return wcsncmp(text, start, wcslen(start)) == 0;
}

static int widen(const char *path, wide_path *wide)
{
    wchar_t given[MAX_PATH_BYTES], *full = wide->buffer + PREFIX_ROOM;
    if (!*path)
        return fail_with(ENOENT);
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, MAX_PATH_BYTES) &&
        !MultiByteToWideChar(CP_ACP, 0, path, -1, given, MAX_PATH_BYTES))
        return fail_with(ENAMETOOLONG);
    DWORD length = GetFullPathNameW(given, MAX_PATH_BYTES, full, NULL);
    if (length == 0)
        return fail_as_windows_did();
    if (length >= MAX_PATH_BYTES)
        return fail_with(ENAMETOOLONG);
    wide->text = full;
    if (length < MAX_PLAIN_PATH || starts_with(full, L"\\\\?\\") || starts_with(full, L"\\\\.\\"))
        return 0;
    bool on_network = starts_with(full, L"\\\\");
    const wchar_t *prefix = on_network ? L"\\\\?\\UNC" : L"\\\\?\\";
    wide->text = memcpy(full + on_network - wcslen(prefix), prefix, wcslen(prefix) * sizeof *full);
    return 0;
}

/* A file cannot be replaced while it is open, nor opened while it is being replaced. Readers and
 * virus scanners soon let go. */
static bool wait_to_try_again(int *tries)
{
    DWORD error = GetLastError();
    if ((error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION) || ++*tries == MAX_TRIES)
        return false;
    Sleep(PAUSE_MS);
    return true;
}

static bool is_folder(const wide_path *wide)
{
    DWORD attributes = GetFileAttributesW(wide->text);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool b3solver_windows_is_special(const char *path)
{
    wide_path wide;
    return widen(path, &wide) == 0 && (starts_with(wide.text, L"\\\\.\\") || is_folder(&wide));
}

static HANDLE open_handle(const wide_path *wide, DWORD access, DWORD disposition)
{
    return CreateFileW(wide->text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                       NULL, disposition, FILE_ATTRIBUTE_NORMAL, NULL);
}

static int descriptor_of(HANDLE file)
{
    if (file == INVALID_HANDLE_VALUE)
        return fail_as_windows_did();
    int descriptor = _open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT);
    if (descriptor < 0)
        CloseHandle(file);
    return descriptor;
}

int b3solver_windows_open(const char *path)
{
    wide_path wide;
    if (widen(path, &wide) != 0)
        return -1;
    HANDLE file;
    int tries = 0;
    do
        file = open_handle(&wide, GENERIC_READ, OPEN_EXISTING);
    while (file == INVALID_HANDLE_VALUE && wait_to_try_again(&tries));
    return descriptor_of(file);
}

int b3solver_windows_create(const char *path)
{
    wide_path wide;
    if (widen(path, &wide) != 0)
        return -1;
    return descriptor_of(open_handle(&wide, GENERIC_WRITE, CREATE_NEW));
}

int b3solver_windows_rename(const char *from, const char *to)
{
    wide_path old_name, new_name;
    if (widen(from, &old_name) != 0 || widen(to, &new_name) != 0)
        return -1;
    DWORD attributes = GetFileAttributesW(new_name.text);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY))
        return fail_with(EACCES);
    int tries = 0;
    while (!MoveFileExW(old_name.text, new_name.text,
                        MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
        if (!wait_to_try_again(&tries))
            return tries == MAX_TRIES ? fail_with(EBUSY) : fail_as_windows_did();
    }
    return 0;
}

int b3solver_windows_unlink(const char *path)
{
    wide_path wide;
    if (widen(path, &wide) != 0)
        return -1;
    return DeleteFileW(wide.text) ? 0 : fail_as_windows_did();
}

int b3solver_windows_mkdir(const char *path)
{
    wide_path wide;
    if (widen(path, &wide) != 0)
        return -1;
    if (is_folder(&wide)) /* or a drive's root would be refused as forbidden */
        return fail_with(EEXIST);
    return CreateDirectoryW(wide.text, NULL) ? 0 : fail_as_windows_did();
}
