#include "builder.h"

#include <stdlib.h>
#include <string.h>

static const b3solver_scene_kind kinds[] = {
    {"bricks", "N x 10 x N cubes of 2 m, each on four below", 53, 1300, false, SCENE_STILL,
     b3solver_scene_build_bricks},
    {"tray", "N x N cubes on one loose slab", 100, 8000, false, SCENE_STILL,
     b3solver_scene_build_tray},
    {"pile", "N x 10 x N spheres of mixed sizes, packed and numbered at random", 58, 1300, false,
     SCENE_STILL, b3solver_scene_build_pile},
    {"stacks", "N separate stacks of 5 cubes", 20000, 13000000, false, SCENE_STILL,
     b3solver_scene_build_stacks},
    {"worlds", "N worlds of 20 stacked cubes, all at the same coordinates", 16384, 3000000, true,
     SCENE_STILL, b3solver_scene_build_worlds},
    {"apart", "the same worlds with no ids, set apart in space", 16384, 3000000, true, SCENE_STILL,
     b3solver_scene_build_apart},
    {"stiff", "N stacks of 5 cubes, and one cube of 1 kg under 10,000 kg", 20000, 13000000, true,
     SCENE_STILL, b3solver_scene_build_stiff},
    {"hub", "N cubes that hang from one loose slab, by joints of three rows", 20000, 16000000, true,
     SCENE_STILL, b3solver_scene_build_hub},
    {"typed-hub", "the same with typed joints", 20000, 16000000, true, SCENE_STILL,
     b3solver_scene_build_typed_hub},
    {"balls", "N x 10 x N balls that fall into a pen and settle", 100, 1000, true, SCENE_MOVES,
     b3solver_scene_build_balls},
    {"cloud", "N x N x N free spheres with long rods through them", 32, 250, false, SCENE_STILL,
     b3solver_scene_build_cloud},
    {"jointed", "N bridges of 10 jointed links that carry crates", 6667, 1400000, true, SCENE_STILL,
     b3solver_scene_build_jointed},
    {"chains", "N swinging chains of 10 links of 1 kg, each with a load of 100 kg", 1024, 1000000,
     true, SCENE_MAY_MOVE, b3solver_scene_build_chains},
    {"ragdolls", "N ragdolls of 65 kg, each falling to hang by a hand of 0.4 kg", 1024, 1000000,
     true, SCENE_MAY_MOVE, b3solver_scene_build_ragdolls},
    {"robots", "N four-legged robots of 13 bodies, standing on their drives", 8192, 1000000, true,
     SCENE_MAY_MOVE, b3solver_scene_build_robots},
    {"walkers", "the same robots, trotting", 8192, 1000000, true, SCENE_MAY_MOVE,
     b3solver_scene_build_walkers},
    {"grains", "bricks of 1 cm", 53, 1300, false, SCENE_STILL, b3solver_scene_build_grains},
    {"rocks", "bricks of 50 m", 53, 1300, false, SCENE_STILL, b3solver_scene_build_rocks},
    {"mixed", "N x 5 x N rocks under heaps of as many grains", 56, 1300, false, SCENE_STILL,
     b3solver_scene_build_mixed},
    {"sheet", "N x N cubes side by side on the ground", 183, 4700, false, SCENE_STILL,
     b3solver_scene_build_sheet},
    {"chain", "N cubes in one line, each touching the next", 100000, 16000000, false, SCENE_STILL,
     b3solver_scene_build_chain},
    {"far", "bricks 1,000 km from the origin on each axis", 53, 1300, false, SCENE_STILL,
     b3solver_scene_build_far},
    {"equal", "bricks whose positions are all given as the origin", 53, 1300, false, SCENE_STILL,
     b3solver_scene_build_equal},
};

const b3solver_scene_kind *b3solver_scene_kind_at(uint32_t index)
{
    return index < sizeof kinds / sizeof *kinds ? &kinds[index] : NULL;
}

const b3solver_scene_kind *b3solver_scene_kind_named(const char *name)
{
    const b3solver_scene_kind *kind = NULL;
    for (uint32_t i = 0; (kind = b3solver_scene_kind_at(i)) != NULL; i++) {
        if (strcmp(kind->name, name) == 0) {
            break;
        }
    }
    return kind;
}

static void shuffle_contacts(b3solver_scene *scene, uint64_t random)
{
    for (uint32_t i = scene->contact_count; i > 1; i--) {
        b3solver_contact *chosen = &scene->contacts[draw_below(&random, i)];
        b3solver_contact last = scene->contacts[i - 1];
        scene->contacts[i - 1] = *chosen;
        *chosen = last;
    }
}

static void orient_bodies(scene_builder *builder)
{
    b3solver_scene *scene = builder->scene;
    scene->orientations =
        b3solver_scene_scratch(builder, scene->body_count, sizeof *scene->orientations);
    for (uint32_t i = 0; scene->orientations != NULL && i < scene->body_count; i++) {
        b3solver_orientation *to = &scene->orientations[i];
        memcpy(to->rotation, scene->frames[i].orientation, sizeof to->rotation);
        memcpy(to->inverse_inertia, scene->frames[i].local_inverse_inertia,
               sizeof to->inverse_inertia);
    }
}

b3solver_status b3solver_scene_create(const char *name, uint32_t size, uint32_t seed,
                                      uint32_t shuffle_seed, b3solver_scene *scene)
{
    *scene = (b3solver_scene){0};
    const b3solver_scene_kind *kind = b3solver_scene_kind_named(name);
    if (kind == NULL || size == 0 || size > kind->max_size) {
        return B3SOLVER_ERROR_INVALID_ARGUMENT;
    }
    scene_builder builder = {.scene = scene, .random = seed};
    kind->build(&builder, size);
    if (scene->typed_joint_count > 0) {
        orient_bodies(&builder);
    }
    if (builder.out_of_memory) {
        b3solver_scene_destroy(scene);
        return B3SOLVER_ERROR_OUT_OF_MEMORY;
    }
    if (shuffle_seed != 0) {
        shuffle_contacts(scene, scramble_bits(shuffle_seed));
    }
    return B3SOLVER_OK;
}

void b3solver_scene_destroy(b3solver_scene *scene)
{
    free(scene->bodies);
    free(scene->frames);
    free(scene->velocities);
    free(scene->world_ids);
    free(scene->contacts);
    free(scene->joints);
    free(scene->rows);
    free(scene->typed_joints);
    free(scene->orientations);
    free(scene->radii);
    b3solver_scene_destroy_collider(scene->collider);
    *scene = (b3solver_scene){0};
}

b3solver_problem b3solver_scene_problem(const b3solver_scene *scene)
{
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    problem.body_count = scene->body_count;
    problem.contact_count = scene->contact_count;
    problem.joint_count = scene->joint_count;
    problem.row_count = scene->row_count;
    problem.bodies = scene->bodies;
    problem.velocities = scene->velocities;
    problem.world_ids = scene->world_ids;
    problem.contacts = scene->contacts;
    problem.joints = scene->joints;
    problem.rows = scene->rows;
    problem.typed_joint_count = scene->typed_joint_count;
    problem.typed_joints = scene->typed_joints;
    problem.orientations = scene->orientations;
    return problem;
}

b3solver_params b3solver_scene_params(const b3solver_scene *scene)
{
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    vec_store(params.gravity, vec_load(scene->gravity));
    return params;
}
