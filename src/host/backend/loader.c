#include "backend/loader.h"

#include <stddef.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define open_loader() LoadLibraryExA("OpenCL.dll", NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
#define find_function GetProcAddress
typedef FARPROC function_address;
#else
#include <dlfcn.h>
#include <pthread.h>
#define open_loader() dlopen("libOpenCL.so.1", RTLD_NOW)
#define find_function dlsym
typedef void *function_address;
#endif

opencl_functions b3solver_opencl;
static bool complete;

/* The loader is never closed, since drivers keep threads. */
static void load(void)
{
#define OPENCL_NAME(name) #name,
    static const char *const names[] = {OPENCL_FUNCTIONS(OPENCL_NAME)};
    function_address found[sizeof names / sizeof *names];
    _Static_assert(sizeof found == sizeof b3solver_opencl, "the table is only addresses");
    void *loader = open_loader();
    complete = loader != NULL;
    for (size_t i = 0; complete && i < sizeof names / sizeof *names; i++) {
        found[i] = find_function(loader, names[i]);
        complete = found[i] != NULL;
    }
    if (complete)
        memcpy(&b3solver_opencl, found, sizeof found);
}

#ifdef _WIN32
static BOOL CALLBACK load_once(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    load();
    return TRUE;
}
#endif

bool b3solver_load_opencl(void)
{
#ifdef _WIN32
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, load_once, NULL, NULL);
#else
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
#endif
    return complete;
}
