/* usage: hashes DEVICE [PROGRAM_FOLDER]
 *
 * Prints a hash of a few steps of each kind of scene. Every device and platform must print the
 * same. It makes no OpenCL call of its own, so it runs wherever the library does. */
#include "scenes/scenes.h"

#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 3 };

static void require(const b3solver *solver, b3solver_status status)
{
    if (status == B3SOLVER_OK)
        return;
    fprintf(stderr, "%s: %s\n", b3solver_status_name(status), b3solver_last_error(solver));
    exit(1);
}

static void *zeros(uint32_t count, size_t item_bytes)
{
    void *array = calloc(count + 1, item_bytes);
    require(NULL, array ? B3SOLVER_OK : B3SOLVER_ERROR_OUT_OF_MEMORY);
    return array;
}

static uint64_t native_hash(b3solver *solver, b3solver_scene *scene)
{
    b3solver_params params = b3solver_scene_params(scene);
    b3solver_problem problem = b3solver_scene_problem(scene);
    problem.pose_changes = zeros(scene->body_count, sizeof *problem.pose_changes);
    problem.warm_starts = zeros(scene->contact_count, sizeof *problem.warm_starts);
    problem.row_warm_starts = zeros(scene->row_count, sizeof *problem.row_warm_starts);
    problem.joint_states = zeros(scene->typed_joint_count, sizeof *problem.joint_states);
    for (int step = 0; step < STEPS; step++) {
        require(solver, b3solver_solve_contacts(solver, &params, &problem));
        b3solver_scene_follow(scene, problem.pose_changes, params.dt);
    }
    free(problem.pose_changes);
    free(problem.warm_starts);
    free(problem.row_warm_starts);
    free(problem.joint_states);
    return b3solver_scene_hash(scene->velocities, scene->body_count);
}

static uint64_t bullet3_hash(b3solver *solver, const b3solver_scene *scene, bool cached)
{
    b3solver_scene_bullet3 r;
    require(NULL, b3solver_scene_to_bullet3(scene, 1.0f / 60.0f, &r));
    require(solver, b3solver_enable_bullet3_cache(solver, cached));
    for (int step = 0; step < STEPS; step++)
        require(solver, b3solver_solve_contacts_bullet3_host(solver, NULL, r.body_count, r.bodies,
                                                             r.inertias, r.contact_count,
                                                             r.contacts, r.static_index));
    uint64_t hash = b3solver_scene_hash_bullet3(r.bodies, r.body_count);
    require(solver, b3solver_enable_bullet3_cache(solver, 0));
    b3solver_scene_bullet3_destroy(&r);
    return hash;
}

static void print_hash(const char *scene, const char *entry, uint64_t hash)
{
    printf("%s, %s: %08x%08x\n", scene, entry, (unsigned)(hash >> 32), (unsigned)hash);
}

static void print_log(void *user, uint32_t level, const char *message)
{
    (void)user;
    (void)level;
    fprintf(stderr, "%s\n", message);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint32_t size;
    } cases[] = {{"bricks", 10}, {"cloud", 5}, {"jointed", 10},
                 {"walkers", 2}, {"tray", 12}, {"worlds", 30}};
    if (argc < 2) {
        fputs("usage: hashes DEVICE [PROGRAM_FOLDER]\n", stderr);
        return 2;
    }
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = argv[1];
    options.program_folder = argv[2];
    options.log = print_log;
    b3solver *solver = NULL;
    require(NULL, b3solver_create(&options, &solver));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *name = cases[i].name;
        b3solver_scene scene;
        require(NULL, b3solver_scene_create(name, cases[i].size, 1, 1, &scene));
        if (!b3solver_scene_kind_named(name)->native_only) {
            print_hash(name, "Bullet3", bullet3_hash(solver, &scene, false));
            print_hash(name, "Bullet3 with its cache", bullet3_hash(solver, &scene, true));
        }
        print_hash(name, "native", native_hash(solver, &scene));
        b3solver_scene_destroy(&scene);
    }
    b3solver_destroy(solver);
    return 0;
}
