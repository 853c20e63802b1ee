/* What the file system can do to saving and loading. Stored programs go through the same code. */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "captures.h"
#include "storage/file.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#endif

static counted_memory memory;
static b3solver_capture *older, *newer;

static b3solver_capture *capture_islands(b3solver *solver, uint32_t count)
{
    trial t = trial_islands(false, count);
    b3solver_capture *capture = capture_solve(solver, &t, false);
    trial_free(&t);
    return capture;
}

static int make_captures(void **state)
{
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = "host";
    trial_count_memory(&options, &memory);
    *state = test_create_solver(&options);
    older = capture_islands(*state, 1);
    newer = capture_islands(*state, 2);
    return 0;
}

static int free_captures(void **state)
{
    b3solver_free_capture(older);
    b3solver_free_capture(newer);
    return test_teardown_solver(state);
}

static void expect_file(b3solver *solver, const char *path, const b3solver_capture *capture)
{
    b3solver_capture *found = NULL;
    assert_ok(solver, b3solver_load_capture(solver, path, &found));
    assert_ok(solver, b3solver_compare_captures(solver, capture, found));
    b3solver_free_capture(found);
}

static size_t remove_temporary_files(void)
{
    size_t count = 0;
    DIR *folder = opendir(scratch_folder());
    if (!folder)
        abort();
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char path[512];
        snprintf(path, sizeof path, "%s/%s", scratch_folder(), entry->d_name);
        count += strstr(entry->d_name, ".tmp") && remove(path) == 0;
    }
    closedir(folder);
    return count;
}

/* ---- Refusals -------------------------------------------------------------------------------- */

static void expect_no_regular_file(b3solver *solver, const char *path)
{
    b3solver_capture *none = NULL;
    assert_refused(solver, b3solver_load_capture(solver, path, &none), B3SOLVER_ERROR_IO,
                   "regular");
    assert_refused(solver, b3solver_save_capture(solver, older, path), B3SOLVER_ERROR_IO,
                   "regular");
}

static void what_is_not_a_file_is_refused(void **state)
{
    b3solver *solver = *state;
    b3solver_capture *none = NULL;
    char path[128];
    assert_refused(solver, b3solver_load_capture(solver, scratch_path(), &none), B3SOLVER_ERROR_IO,
                   scratch_path());
    expect_no_regular_file(solver, scratch_folder());
    snprintf(path, sizeof path, "%s/", scratch_folder());
    expect_no_regular_file(solver, path);
#ifdef _WIN32
    expect_no_regular_file(solver, "NUL");
#else
    assert_int_equal(mkfifo(scratch_path(), 0600), 0);
    expect_no_regular_file(solver, scratch_path());
#endif
}

static void a_file_of_the_wrong_size_is_refused_unread(void **state)
{
    b3solver *solver = *state;
    b3solver_capture *none = NULL;
    const char *path = scratch_path();
    assert_ok(solver, b3solver_save_capture(solver, older, path));
    uint64_t allocations = memory.calls;
    assert_int_equal(truncate(path, 1 << 28), 0);
    assert_refused(solver, b3solver_load_capture(solver, path, &none), B3SOLVER_ERROR_FORMAT,
                   "altered");
    assert_int_equal(truncate(path, 1000), 0);
    assert_refused(solver, b3solver_load_capture(solver, path, &none), B3SOLVER_ERROR_FORMAT,
                   "cut short");
    assert_int_equal(memory.calls, allocations);
}

/* ---- Names ----------------------------------------------------------------------------------- */

/* It fails unless the system knows the file or empty folder by this name, which is UTF-8. */
static void remove_named(const char *path)
{
#ifdef _WIN32
    wchar_t wide[MAX_PATH_BYTES];
    assert_true(MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, MAX_PATH_BYTES));
    assert_true(DeleteFileW(wide) || RemoveDirectoryW(wide));
#else
    assert_int_equal(remove(path), 0);
#endif
}

/* Saves twice at scratch/outer/inner/name, in folders that the library makes. */
static void expect_path_to_work(b3solver *solver, const char *outer, const char *inner,
                                const char *name)
{
    char path[1024];
    diagnostics errors = {0};
    size_t length =
        (size_t)snprintf(path, sizeof path, "%s/%s/%s/", scratch_folder(), outer, inner);
    for (int again = 0; again < 2; again++)
        assert_int_equal(b3solver_make_folder(&errors, path), B3SOLVER_OK);
    snprintf(path + length, sizeof path - length, "%s", name);
    assert_ok(solver, b3solver_save_capture(solver, older, path));
    assert_ok(solver, b3solver_save_capture(solver, newer, path));
    expect_file(solver, path, newer);
    for (int depth = 0; depth < 3; depth++) {
        remove_named(path);
        *strrchr(path, '/') = '\0';
    }
}

static void names_are_utf8(void **state)
{
    expect_path_to_work(*state, "J\xC3\xB6rg", "\xE7\x89\xA9\xE7\x90\x86", "\xD1\x88 1.b3c");
}

static void names_may_be_long(void **state)
{
    char name[256] = "";
    memset(name, 'n', sizeof name - 1);
    expect_path_to_work(*state, name + 100, name + 100, name);
}

/* ---- Others at the same file ----------------------------------------------------------------- */

enum { RIVALS = 4, ROUNDS = 25 };

/* cmocka's assertions work only on the main thread, so a rival just stops at its first failure. */
typedef struct rival {
    b3solver *solver;
    const b3solver_capture *capture;
    b3solver_status status;
} rival;

static void *save_and_load(void *given)
{
    rival *self = given;
    for (int round = 0; round < ROUNDS && self->status == B3SOLVER_OK; round++) {
        b3solver_capture *found = NULL;
        self->status = b3solver_save_capture(self->solver, self->capture, scratch_path());
        if (self->status == B3SOLVER_OK)
            self->status = b3solver_load_capture(self->solver, scratch_path(), &found);
        b3solver_free_capture(found);
    }
    return NULL;
}

static void rivals_always_find_a_whole_file(void **state)
{
    (void)state;
    rival rivals[RIVALS];
    pthread_t threads[RIVALS];
    for (int i = 0; i < RIVALS; i++)
        rivals[i] = (rival){test_create_host_solver(), i % 2 ? older : newer, B3SOLVER_OK};
    for (int i = 0; i < RIVALS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, save_and_load, &rivals[i]), 0);
    for (int i = 0; i < RIVALS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < RIVALS; i++) {
        assert_ok(rivals[i].solver, rivals[i].status);
        b3solver_destroy(rivals[i].solver);
    }
}

#ifdef _WIN32

static void a_file_that_is_held_open_is_named_and_left_whole(void **state)
{
    b3solver *solver = *state;
    assert_ok(solver, b3solver_save_capture(solver, older, scratch_path()));
    FILE *held = fopen(scratch_path(), "rb");
    b3solver_status status = b3solver_save_capture(solver, newer, scratch_path());
    assert_int_equal(fclose(held), 0);
    assert_refused(solver, status, B3SOLVER_ERROR_IO, "open in another program");
    assert_int_equal(remove_temporary_files(), 0);
    expect_file(solver, scratch_path(), older);
}

/* As fopen takes them. This is 1252's o with two dots, and is not UTF-8. */
static void other_names_are_in_the_code_page(void **state)
{
    char path[128];
    snprintf(path, sizeof path, "%s/J\xF6rg.b3c", scratch_folder());
    assert_ok(*state, b3solver_save_capture(*state, older, path));
    expect_file(*state, path, older);
    assert_int_equal(remove(path), 0);
}

#else

/* Saves in a child whose files may not pass 1,000 bytes. There the system either fails the write or
 * kills the child. Returns its wait status. */
static int save_in_child(b3solver *solver, const b3solver_capture *capture, bool killed)
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        _exit((int)b3solver_save_capture(solver, capture, scratch_path()));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void a_failed_or_killed_write_leaves_the_old_file(void **state)
{
    b3solver *solver = *state;
    assert_ok(solver, b3solver_save_capture(solver, older, scratch_path()));
    for (size_t killed = 0; killed < 2; killed++) {
        int status = save_in_child(solver, newer, killed);
        assert_true(killed ? WIFSIGNALED(status) : WEXITSTATUS(status) == B3SOLVER_ERROR_IO);
        assert_int_equal(remove_temporary_files(), killed);
        expect_file(solver, scratch_path(), older);
    }
}

/* The link leads to a name of 255 bytes, which does not exist at first. */
static void saving_keeps_a_link_and_a_mode(void **state)
{
    char name[256] = "", path[1024];
    memset(name, 'n', sizeof name - 1);
    snprintf(path, sizeof path, "%s/%s", scratch_folder(), name);
    assert_int_equal(symlink(name, scratch_path()), 0);
    for (int i = 0; i < 2; i++) {
        const b3solver_capture *capture = i == 0 ? older : newer;
        assert_ok(*state, b3solver_save_capture(*state, capture, scratch_path()));
        struct stat facts;
        assert_true(lstat(scratch_path(), &facts) == 0 && S_ISLNK(facts.st_mode));
        assert_true(stat(path, &facts) == 0 && (size_t)facts.st_size == describe(capture).bytes);
        assert_true(i == 0 ? chmod(path, 0640) == 0 : (facts.st_mode & 0777) == 0640);
    }
    unlink(path);
}

#endif

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, make_scratch, remove_scratch)
    const struct CMUnitTest tests[] = {
        TEST(what_is_not_a_file_is_refused),
        TEST(a_file_of_the_wrong_size_is_refused_unread),
        TEST(names_are_utf8),
        TEST(names_may_be_long),
        TEST(rivals_always_find_a_whole_file),
#ifdef _WIN32
        TEST(a_file_that_is_held_open_is_named_and_left_whole),
        TEST(other_names_are_in_the_code_page),
#else
        TEST(a_failed_or_killed_write_leaves_the_old_file),
        TEST(saving_keeps_a_link_and_a_mode),
#endif
    };
    return cmocka_run_group_tests(tests, make_captures, free_captures);
}
