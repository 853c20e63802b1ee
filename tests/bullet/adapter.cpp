/* BulletSolver's own interface: settings, errors, threads, and the state that it keeps. */
#include <b3solver/b3solver.h>
#include <b3solver/bullet.hpp>

#include "scenario.hpp"

#include <BulletCollision/CollisionDispatch/btSimulationIslandManager.h>

#include <cmath>
#include <cstdlib>

#include "support.h"

namespace
{

typedef b3solver::BulletSolver Solver;

/* Separate stacks, so that Bullet calls solveGroup many times. */
void add_stacks(World &world, int stacks, int height)
{
    const std::vector<btCollisionShape *> shapes = mixed_shapes(world);
    world.add_ground(200);
    for (int i = 0; i < stacks * height; i++) {
        const int stack = i / height, row = stack / 40;
        world.add(*shapes[stack % shapes.size()], 1,
                  btVector3(stack % 40 * 2 + i % 3 * 0.02, 0.499 + 0.999 * (i % height), row * 2));
    }
}

std::vector<btScalar> run_stacks(Solver &solver, int stacks, int steps, bool split = true)
{
    World world(solver);
    world->getSimulationIslandManager()->setSplitIslands(split);
    add_stacks(world, stacks, 3);
    world.step(steps);
    assert_string_equal(solver.getError().message.c_str(), "");
    std::vector<btScalar> state;
    for (const auto &body : world.bodies())
        for (int axis = 0; axis < 3; axis++)
            state.insert(state.end(), {position(*body)[axis], body->getAngularVelocity()[axis]});
    return state;
}

void count_errors(void *count, const Solver::Error &)
{
    ++*static_cast<int *>(count);
}

void assert_says(const Solver &solver, b3solver_status status, const char *words)
{
    assert_int_equal(solver.getStatus(), status);
    if (solver.getError().message.find(words) == std::string::npos)
        fail_msg("\"%s\" lacks \"%s\"", solver.getError().message.c_str(), words);
}

void the_class_and_the_handle_share_a_name(void **)
{
    b3solver::BulletSolver solver;
    b3solver *handle = solver.getHandle();
    b3solver_device_info device = B3SOLVER_DEVICE_INFO_INIT;
    assert_ok(handle, b3solver_get_device(handle, &device));
    print_message("device: %s\n", device.name);
}

void all_islands_go_into_one_solve(void **)
{
    Solver solver(test_options());
    run_stacks(solver, 200, 1);
    assert_int_equal(solver.getStatistics().bodies, 600);
    assert_int_equal(solver.getStatistics().contacts, 600);
}

void results_depend_on_neither_device_threads_nor_islands(void **)
{
    Solver host("host"), device(test_options());
    host.setThreadCount(1);
    device.setThreadCount(4);
    const std::vector<btScalar> expected = run_stacks(host, 1000, 8);
    assert_true(run_stacks(device, 1000, 8) == expected);
    assert_true(run_stacks(device, 1000, 8, false) == expected);
}

void the_callers_queue_serves(void **)
{
    Solver owner(test_options());
    Solver guest(test_options(), b3solver_get_queue(owner.getHandle()));
    assert_ptr_equal(b3solver_get_queue(guest.getHandle()), b3solver_get_queue(owner.getHandle()));
    assert_true(run_stacks(guest, 5, 5) == run_stacks(owner, 5, 5));
}

void parameters_reach_the_solver(void **)
{
    Solver solver("host");
    solver.getParams().max_push_speed = 0.25f;
    World world(solver, 0);
    world.add_ground();
    btRigidBody &cube = add_cube(world, btVector3(0, 0.1, 0));
    world.step(30);
    assert_true(std::fabs(position(cube).y() - 0.225) < 0.02);
    assert_true(speed(cube) < 1e-3);
}

void a_welded_beam_settles_at_any_substep_count(void **)
{
    for (uint32_t substeps : {1, 4, 16}) {
        Solver solver("host");
        solver.getParams().substeps = substeps;
        World world(solver);
        btRigidBody *last = &add_cube(world, btVector3(0, 0, 0), 0);
        for (int i = 1; i <= 8; i++) {
            btRigidBody &next = world.add(world.box(1, 0.3, 0.3), 1, btVector3(i, 0, 0));
            const btTransform weld(btQuaternion::getIdentity(), btVector3(i - 0.5, 0, 0));
            world.join<btFixedConstraint>(*last, next, frame_in(*last, weld), frame_in(next, weld));
            last = &next;
        }
        btScalar first_swing = 0, last_swing = 0;
        for (int i = 0; i < 900; i++) {
            world.step();
            btScalar &swing = i < 180 ? first_swing : last_swing;
            swing = i == 720 ? 0 : btMax(swing, speed(*last));
        }
        assert_true(last_swing < first_swing / 2);
    }
}

/* A tower that rests with its warm start intact jolts when that is lost. */
void warm_start_outlives_sleep_and_collection(void **)
{
    Solver solver("host");
    World world(solver);
    world.may_sleep = true;
    world.add_ground(200);
    btRigidBody *top = nullptr;
    for (int i = 0; i < 8; i++)
        top = &add_cube(world, btVector3(-9, 0.5 + i, 0), 1 + i);
    world.step(200);
    assert_false(top->isActive());
    for (int round = 0; round < 40; round++) {
        std::vector<btRigidBody *> brief(100);
        for (int i = 0; i < 100; i++)
            brief[i] = &add_ball(world, btVector3(i % 10 * 2, 0.49, i - i % 10));
        world.step();
        for (btRigidBody *ball : brief)
            world->removeRigidBody(ball);
    }
    int highest_place = 0;
    btRigidBody &last = add_ball(world, btVector3(0, 0.49, 0));
    top->activate();
    world.step();
    for_each_point(world, [&](const btPersistentManifold &manifold, const btManifoldPoint &) {
        highest_place = btMax(highest_place, manifold.m_companionIdA);
    });
    assert_true(last.isActive() && speed(*top) < 2e-3);
    assert_in_range(highest_place, 1, 1500); /* of the 4,000 manifolds that came and went */
}

void a_missing_device_stops_the_world(void **)
{
    Solver solver("no such device");
    assert_says(solver, B3SOLVER_ERROR_NO_DEVICE, "no such device");
    assert_null(solver.getHandle());
    int errors = 0;
    solver.setErrorCallback(count_errors, &errors);
    solver.clearError();
    World world(solver);
    btRigidBody &cube = add_cube(world, btVector3(0, 1, 0));
    cube.setLinearVelocity(btVector3(0, -5, 0));
    world.step(3);
    assert_int_equal(errors, 3);
    assert_says(solver, B3SOLVER_ERROR_NO_DEVICE, "no such device");
    assert_true(std::fabs(position(cube).y() - 1) < 1e-6 && speed(cube) == 5);
}

/* Also shows that the pose survives Bullet's integration at any spin, past its cap included. */
void a_refused_step_loses_nothing(void **)
{
    Solver solver("host");
    World world(solver);
    world.add_ground();
    for (btScalar spin : {0.1, 1.0, 20.0, 200.0}) {
        btRigidBody &ball = add_ball(world, btVector3(0, 0.499, std::log(spin) * 2));
        ball.setAngularVelocity(btVector3(0.6, 0.8, 0) * spin);
        solver.getParams().substeps = 0;
        solver.clearError();
        world.step();
        assert_says(solver, B3SOLVER_ERROR_INVALID_ARGUMENT, "substeps");
        assert_true((ball.getOrientation() - btQuaternion::getIdentity()).length() < 1e-6);
        assert_true(ball.getAngularVelocity() == btVector3(0.6, 0.8, 0) * spin);
    }
    solver.getParams().substeps = 4;
    solver.clearError();
    world.step(10);
    assert_int_equal(solver.getStatus(), B3SOLVER_OK);
    assert_true(speed(*world.bodies().back()) > 0.5);
}

void a_bad_record_is_named(void **)
{
    Solver solver("host");
    World world(solver);
    btRigidBody &ground = world.add_ground();
    btRigidBody &good = add_cube(world, btVector3(0, 0.5, 0));
    btRigidBody &bad = add_cube(world, btVector3(5, 0.5, 0));
    world.step(30);
    bad.applyCentralForce(btVector3(NAN, 0, 0));
    world.step();
    assert_says(solver, B3SOLVER_ERROR_BAD_RECORDS, "Bullet's object 2");
    assert_ptr_equal(solver.getError().objectA, &bad);
    assert_true(std::fabs(contact_impulse(world, good, ground).y() - g * world.dt) < 1e-3);

    solver.clearError();
    btTypedConstraint &joint = world.join<btPoint2PointConstraint>(bad, btVector3(0, 0, 0));
    joint.setParam(BT_CONSTRAINT_ERP, NAN);
    world.step();
    assert_int_equal(solver.getStatus(), B3SOLVER_ERROR_BAD_RECORDS);
    assert_ptr_equal(solver.getError().constraint, &joint);

    solver.clearError();
    joint.setEnabled(false);
    bad.setFriction(NAN);
    world.step();
    assert_int_equal(solver.getStatus(), B3SOLVER_ERROR_BAD_RECORDS);
    assert_true(solver.getError().objectA == &bad || solver.getError().objectB == &bad);
    assert_true(speed(good) < 1e-3);
}

void memory_that_runs_out_is_reported(void **)
{
    static bool exhausted;
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.device = "host";
    options.allocate = [](void *, size_t bytes) {
        return exhausted ? nullptr : std::malloc(bytes);
    };
    options.release = [](void *, void *memory) { std::free(memory); };
    exhausted = false;
    Solver solver(options);
    World world(solver);
    add_stacks(world, 5, 3);
    exhausted = true;
    world.step(2);
    assert_int_equal(solver.getStatus(), B3SOLVER_ERROR_OUT_OF_MEMORY);
    exhausted = false;
    solver.clearError();
    world.step(2);
    assert_int_equal(solver.getStatus(), B3SOLVER_OK);
    assert_int_equal(solver.getStatistics().bodies, 15);
}

void a_group_can_be_solved_outside_a_world(void **)
{
    Solver solver("host");
    btSphereShape shape(1);
    btRigidBody a(1, nullptr, &shape), b(3, nullptr, &shape);
    btPoint2PointConstraint link(a, b, btVector3(0, 0, 0), btVector3(0, 0, 0));
    btCollisionObject *objects[] = {&a, &b};
    btTypedConstraint *constraints[] = {&link};
    a.setLinearVelocity(btVector3(4, 0, 0));
    solver.solveGroup(objects, 2, nullptr, 0, constraints, 1, btContactSolverInfo(), nullptr,
                      nullptr);
    assert_true(std::fabs(speed(a) - 1) < 1e-3 && std::fabs(speed(b) - 1) < 1e-3);
}

/* Two bodies with one index, as those of two worlds may have, must stay two bodies. */
void contacts_tell_apart_bodies_with_one_index(void **)
{
    for (int index : {-1, 0, 1}) {
        Solver solver("host");
        btSphereShape shape(1);
        btRigidBody a(1, nullptr, &shape), b(3, nullptr, &shape);
        a.setWorldArrayIndex(0);
        b.setWorldArrayIndex(index);
        a.setLinearVelocity(btVector3(4, 0, 0));
        const btVector3 origin(0, 0, 0);
        btManifoldPoint point(origin, origin, btVector3(-1, 0, 0), 0);
        point.m_positionWorldOnA = point.m_positionWorldOnB = origin;
        btPersistentManifold manifold(&a, &b, 0, 0.02, 0.02), *manifolds = &manifold;
        manifold.addManifoldPoint(point);
        btCollisionObject *objects[] = {&a, &b};
        const btContactSolverInfo info;
        solver.prepareSolve(2, 1);
        solver.solveGroup(objects, 2, &manifolds, 1, nullptr, 0, info, nullptr, nullptr);
        solver.allSolved(info, nullptr);
        assert_true(std::fabs(speed(a) - 1) < 1e-3 && std::fabs(speed(b) - 1) < 1e-3);
    }
}

void one_solver_serves_two_worlds(void **)
{
    Solver shared("host"), own("host");
    World first(shared), second(shared), alone(own);
    add_stacks(first, 7, 3);
    add_stacks(second, 5, 2);
    add_stacks(alone, 7, 3);
    for (int i = 0; i < 30; i++)
        for (World *world : {&first, &second, &alone})
            world->step();
    for (size_t i = 0; i < first.bodies().size(); i++)
        assert_true(position(*first.bodies()[i]) == position(*alone.bodies()[i]));
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_class_and_the_handle_share_a_name),
        cmocka_unit_test(all_islands_go_into_one_solve),
        cmocka_unit_test(results_depend_on_neither_device_threads_nor_islands),
        cmocka_unit_test(the_callers_queue_serves),
        cmocka_unit_test(parameters_reach_the_solver),
        cmocka_unit_test(a_welded_beam_settles_at_any_substep_count),
        cmocka_unit_test(warm_start_outlives_sleep_and_collection),
        cmocka_unit_test(a_missing_device_stops_the_world),
        cmocka_unit_test(a_refused_step_loses_nothing),
        cmocka_unit_test(a_bad_record_is_named),
        cmocka_unit_test(memory_that_runs_out_is_reported),
        cmocka_unit_test(a_group_can_be_solved_outside_a_world),
        cmocka_unit_test(contacts_tell_apart_bodies_with_one_index),
        cmocka_unit_test(one_solver_serves_two_worlds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
