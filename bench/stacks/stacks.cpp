#include "stacks/stacks.h"

#include "adapter/world.hpp"

#include <b3solver/bullet.hpp>

#include <cstdio>
#include <string>

namespace
{

const uint32_t steps_per_second = 60;

btScalar layer_height(uint32_t layer)
{
    return static_cast<btScalar>(layer) + btScalar(0.5);
}

void build_tower(World &world, btCollisionShape &cube, uint32_t size)
{
    const auto offset = [](uint32_t n) {
        return btScalar(0.01) * (static_cast<btScalar>(n % 3) - 1);
    };
    for (uint32_t i = 0; i < size; i++)
        world.add(cube, 1, btVector3(offset(7 * i), layer_height(i), offset(5 * i + 1)));
}

void build_ratio(World &world, btCollisionShape &cube, uint32_t size)
{
    world.add(cube, 1, btVector3(0, layer_height(0), 0));
    world.add(cube, static_cast<btScalar>(size), btVector3(0, layer_height(1), 0));
}

void build_pyramid(World &world, btCollisionShape &cube, uint32_t size)
{
    for (uint32_t layer = 0; layer < size; layer++) {
        const btScalar middle = static_cast<btScalar>(size - layer - 1) / 2;
        for (uint32_t i = 0; i < size - layer; i++) {
            const btScalar x = btScalar(1.05) * (static_cast<btScalar>(i) - middle);
            world.add(cube, 1, btVector3(x, layer_height(layer), 0));
        }
    }
}

/* The ground is the first body and the top cube the last. */
bool build(World &world, const std::string &scene, uint32_t size)
{
    world.friction = btSqrt(btScalar(0.7));
    world.add_ground(scene == "pyramid" ? 2 * static_cast<btScalar>(size) + 40 : 40);
    btCollisionShape &cube = world.box(1, 1, 1);
    if (scene == "tower")
        build_tower(world, cube, size);
    else if (scene == "ratio" && size > 0)
        build_ratio(world, cube, size);
    else if (scene == "pyramid")
        build_pyramid(world, cube, size);
    return world.bodies().size() > 1;
}

void measure(const World &world, const std::vector<btVector3> &starts, bool last_second,
             b3solver_stack_result &result)
{
    result.drift = 0;
    for (size_t i = 1; i < starts.size(); i++) {
        const btRigidBody &cube = *world.bodies()[i];
        const btVector3 moved = cube.getCenterOfMassPosition() - starts[i];
        result.sink = -moved.y();
        result.stands = result.stands && result.sink < 0.75;
        result.drift = btMax<double>(result.drift, btVector3(moved.x(), 0, moved.z()).length());
        if (last_second)
            result.jitter = btMax<double>(result.jitter, cube.getLinearVelocity().length());
    }
}

b3solver_status fail(b3solver_stack_result &result, b3solver_status status,
                     const std::string &cause)
{
    std::snprintf(result.error, sizeof result.error, "%s", cause.c_str());
    return status;
}

/* `ours` is `solver`, or null. */
b3solver_status simulate(const b3solver_stack_run &run, btConstraintSolver &solver,
                         const b3solver::BulletSolver *ours, b3solver_stack_result &result)
{
    World world(solver, btScalar(9.81));
    if (!run.scene || !build(world, run.scene, run.size))
        return fail(result, B3SOLVER_ERROR_INVALID_ARGUMENT,
                    "a stack is a tower, a ratio or a pyramid, of size 1 or more");
    std::vector<btVector3> starts;
    for (const auto &body : world.bodies())
        starts.push_back(body->getCenterOfMassPosition());
    result.cubes = static_cast<uint32_t>(starts.size() - 1);
    result.stands = 1;

    const uint32_t steps = run.steps ? run.steps : B3SOLVER_STACK_STEPS;
    double seconds = 0, substeps = 0;
    for (uint32_t done = 1; done <= steps && result.stands; done++) {
        world.step();
        if (ours && ours->getStatus() != B3SOLVER_OK)
            return fail(result, ours->getStatus(), ours->getError().message);
        seconds += ours ? ours->getStatistics().solveSeconds : 0;
        result.solve_ms = 1000 * seconds / done;
        substeps += ours ? ours->getStatistics().substeps : 0;
        result.mean_substeps = substeps / done;
        measure(world, starts, done + steps_per_second > steps, result);
        if (run.progress)
            run.progress(run.progress_user, done, steps);
    }
    return B3SOLVER_OK;
}

} // namespace

b3solver_status b3solver_simulate_stack(const b3solver_stack_run *run,
                                        b3solver_stack_result *result)
{
    *result = b3solver_stack_result();
    if (run->use_bullet_solver) {
        btSequentialImpulseConstraintSolver bullet;
        std::snprintf(result->device, sizeof result->device, "Bullet's solver");
        return simulate(*run, bullet, nullptr, *result);
    }
    const b3solver_options defaults = B3SOLVER_OPTIONS_INIT;
    b3solver::BulletSolver solver(run->options ? *run->options : defaults);
    if (solver.getStatus() != B3SOLVER_OK)
        return fail(*result, solver.getStatus(), solver.getError().message);
    if (run->params)
        solver.getParams() = *run->params;
    b3solver_device_info device = B3SOLVER_DEVICE_INFO_INIT;
    b3solver_get_device(solver.getHandle(), &device);
    std::snprintf(result->device, sizeof result->device, "%s", device.name);
    return simulate(*run, solver, &solver, *result);
}

const b3solver_stack_case *b3solver_get_stack_case(uint32_t index)
{
    static const b3solver_stack_case cases[] = {
        {"tower", 20, 0.104, 0.0065, 0.05},  {"tower", 40, 0.425, 0.027, 0.05},
        {"ratio", 100, 0.035, 0.0022, 0.05}, {"ratio", 1000, 0.343, 0.022, 0.05},
        {"ratio", 10000, 0, 0, 0.05},        {"pyramid", 20, 0.028, 0.0018, 0.02},
        {"pyramid", 60, 0.257, 0.017, 0.11},
    };
    return index < sizeof cases / sizeof cases[0] ? &cases[index] : nullptr;
}
