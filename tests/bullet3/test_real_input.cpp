/* The Bullet3 entry point against Bullet itself: its structs, its contacts and its solver. */
#include "adapter/world.hpp"
#include "compare/bullet3.hpp"

#include <cmath>
#include <cstddef>
#include <vector>

#include "both.h"
#include "support.h"

#define SAME_PLACE(ours, field, theirs, member)                                                    \
    static_assert(offsetof(b3solver_bullet3_##ours, field) == offsetof(theirs, member) &&          \
                      sizeof(b3solver_bullet3_##ours::field) == sizeof(theirs::member) &&          \
                      sizeof(b3solver_bullet3_##ours) == sizeof(theirs),                           \
                  #field " is not laid out as " #member)

SAME_PLACE(body, position, b3RigidBodyData, m_pos);
SAME_PLACE(body, orientation, b3RigidBodyData, m_quat);
SAME_PLACE(body, linear_velocity, b3RigidBodyData, m_linVel);
SAME_PLACE(body, angular_velocity, b3RigidBodyData, m_angVel);
SAME_PLACE(body, shape, b3RigidBodyData, m_collidableIdx);
SAME_PLACE(body, inverse_mass, b3RigidBodyData, m_invMass);
SAME_PLACE(body, restitution, b3RigidBodyData, m_restituitionCoeff);
SAME_PLACE(body, friction, b3RigidBodyData, m_frictionCoeff);
SAME_PLACE(inertia, world_inverse, b3InertiaData, m_invInertiaWorld);
SAME_PLACE(inertia, local_inverse, b3InertiaData, m_initInvInertia);
SAME_PLACE(contact, points, b3Contact4Data, m_worldPosB);
SAME_PLACE(contact, normal, b3Contact4Data, m_worldNormalOnB);
SAME_PLACE(contact, restitution, b3Contact4Data, m_restituitionCoeffCmp);
SAME_PLACE(contact, friction, b3Contact4Data, m_frictionCoeffCmp);
SAME_PLACE(contact, batch, b3Contact4Data, m_batchIdx);
SAME_PLACE(contact, body_a, b3Contact4Data, m_bodyAPtrAndSignBit);
SAME_PLACE(contact, body_b, b3Contact4Data, m_bodyBPtrAndSignBit);
SAME_PLACE(contact, child_a, b3Contact4Data, m_childIndexA);
SAME_PLACE(contact, child_b, b3Contact4Data, m_childIndexB);

namespace
{

const float dt = 1.0f / 60, friction = 0.7f;

struct Pile {
    std::vector<b3solver_bullet3_body> bodies;
    std::vector<b3solver_bullet3_inertia> inertias;
    std::vector<b3solver_bullet3_contact> contacts;

    b3solver_scene_bullet3 records()
    {
        return {static_cast<uint32_t>(bodies.size()),
                static_cast<uint32_t>(contacts.size()),
                0,
                bodies.data(),
                inertias.data(),
                contacts.data()};
    }

    b3solver_scene_result measure()
    {
        const b3solver_scene_bullet3 all = records();
        return b3solver_scene_measure_bullet3(&all, bodies.data(), dt);
    }
};

void drop_shapes(World &world)
{
    btCompoundShape &cross = world.shape<btCompoundShape>();
    cross.addChildShape(btTransform::getIdentity(), &world.box(1.2f, 0.3f, 0.3f));
    cross.addChildShape(btTransform::getIdentity(), &world.box(0.3f, 0.3f, 1.2f));
    btCollisionShape *const shapes[] = {&world.box(1, 1, 1),
                                        &world.box(1.3f, 0.3f, 0.6f),
                                        &world.shape<btSphereShape>(0.5f),
                                        &world.shape<btCapsuleShape>(0.3f, 0.7f),
                                        &world.shape<btCylinderShape>(btVector3(0.5f, 0.3f, 0.5f)),
                                        &world.shape<btConeShape>(0.5f, 1.0f),
                                        &cross};
    test_rng rng = {7};
    for (int i = 0; i < 300; i++) {
        const int column = i % 5, row = i / 5 % 5, layer = i / 25;
        const btVector3 place = btVector3(column - 2, layer + 1, row - 2) * 1.5f;
        const float yaw = test_random_between(&rng, 0, 6), pitch = test_random_between(&rng, 0, 6);
        btCollisionShape &shape = *shapes[test_random_below(&rng, COUNT_OF(shapes))];
        world.add(shape, test_random_between(&rng, 0.5f, 3), place, btQuaternion(yaw, pitch, 0));
    }
}

void store(float *to, const btVector3 &from)
{
    for (int axis = 0; axis < 3; axis++)
        to[axis] = from[axis];
}

/* Its world inertia is current, which is the best case for Bullet3's solver. */
void add_body(Pile &pile, btRigidBody &from)
{
    from.setUserIndex(static_cast<int>(pile.bodies.size()));
    b3solver_bullet3_body body = {};
    store(body.position, from.getCenterOfMassPosition());
    store(body.orientation, btVector3(from.getOrientation().x(), from.getOrientation().y(),
                                      from.getOrientation().z()));
    body.orientation[3] = from.getOrientation().w();
    store(body.linear_velocity, from.getLinearVelocity() + from.getGravity() * dt);
    store(body.angular_velocity, from.getAngularVelocity());
    body.inverse_mass = from.getInvMass();
    pile.bodies.push_back(body);
    b3solver_bullet3_inertia inertia = {};
    for (int row = 0; row < 3; row++) {
        store(inertia.world_inverse[row], from.getInvInertiaTensorWorld()[row]);
        inertia.local_inverse[row][row] = from.getInvInertiaDiagLocal()[row];
    }
    pile.inertias.push_back(inertia);
}

int32_t signed_index(const btCollisionObject *body)
{
    return body->isStaticObject() ? -body->getUserIndex() : body->getUserIndex();
}

void add_manifold(Pile &pile, const btPersistentManifold &from)
{
    b3solver_bullet3_contact contact = {};
    for (int i = 0; i < from.getNumContacts(); i++) {
        const btManifoldPoint &point = from.getContactPoint(i);
        store(contact.points[i], point.m_positionWorldOnB);
        contact.points[i][3] = point.getDistance();
        store(contact.normal, point.m_normalWorldOnB);
        contact.child_a = point.m_index0;
        contact.child_b = point.m_index1;
    }
    contact.normal[3] = static_cast<float>(from.getNumContacts());
    contact.friction = static_cast<uint16_t>(friction * UINT16_MAX);
    contact.body_a = signed_index(from.getBody0());
    contact.body_b = signed_index(from.getBody1());
    if (from.getNumContacts() > 0)
        pile.contacts.push_back(contact);
}

/* Mixed shapes that have fallen into a bin and are still settling. */
Pile tumble()
{
    btSequentialImpulseConstraintSolver solver;
    World world(solver);
    world.friction = std::sqrt(friction);
    world.add_ground();
    for (int side = 0; side < 4; side++) {
        const btQuaternion turn(btVector3(0, 1, 0), SIMD_HALF_PI * side);
        world.add(world.box(10, 40, 1), 0, quatRotate(turn, btVector3(0, 20, 4.5f)), turn);
    }
    drop_shapes(world);
    world.step(150);
    world->performDiscreteCollisionDetection();

    Pile pile;
    for (const auto &body : world.bodies())
        add_body(pile, *body);
    for (int i = 0; i < world->getDispatcher()->getNumManifolds(); i++)
        add_manifold(pile, *world->getDispatcher()->getManifoldByIndexInternal(i));
    assert_true(pile.contacts.size() > 2 * pile.bodies.size());
    return pile;
}

const Pile &tumbled_pile()
{
    static const Pile pile = tumble();
    return pile;
}

b3solver_scene_result solve(b3solver *solver, Pile pile, uint32_t iterations, bool push_out = true)
{
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.max_push_speed = push_out ? params.max_push_speed : 0;
    params.iterations = iterations;
    b3solver_scene_bullet3 records = pile.records();
    solve_on_both(solver, &params, &records);
    const b3solver_scene_result result = pile.measure();
    print_message("%u iterations: residual %g\n", iterations, result.residual_rms);
    return result;
}

void a_tumbled_pile_converges(void **state)
{
    b3solver *solver = static_cast<b3solver *>(*state);
    Pile pile = tumbled_pile();
    const b3solver_scene_result before = pile.measure();
    double residual = before.residual_rms;
    for (uint32_t iterations : {4u, 40u, 400u, 1000u}) {
        const b3solver_scene_result after = solve(solver, pile, iterations);
        assert_true(after.residual_rms < residual);
        assert_true(after.speed_rms < 2 * before.speed_rms);
        residual = after.residual_rms;
    }
    /* Opening overlaps against the friction that wedges them is slow. Either alone is quick. */
    const double converged = before.residual_rms / 100;
    assert_true(solve(solver, pile, 1000, false).residual_rms < converged);
    for (b3solver_bullet3_contact &contact : pile.contacts)
        contact.friction = 0;
    assert_true(solve(solver, pile, 1000).residual_rms < converged);
}

void the_order_of_real_contacts_does_not_matter(void **state)
{
    b3solver *solver = static_cast<b3solver *>(*state);
    Pile shuffled = tumbled_pile();
    test_rng rng = {1};
    test_shuffle(&rng, shuffled.contacts.data(), shuffled.contacts.size(),
                 sizeof(b3solver_bullet3_contact));
    assert_int_equal(solve(solver, shuffled, 4).hash, solve(solver, tumbled_pile(), 4).hash);
}

template <typename Record> cl_mem upload(b3solver *solver, const std::vector<Record> &records)
{
    return test_create_buffer(solver, records.data(), records.size() * sizeof(Record));
}

Pile generated(const char *name, uint32_t size)
{
    b3solver_scene scene;
    b3solver_scene_bullet3 r;
    assert_int_equal(b3solver_scene_create(name, size, 1, 1, &scene), B3SOLVER_OK);
    assert_int_equal(b3solver_scene_to_bullet3(&scene, dt, &r), B3SOLVER_OK);
    Pile pile = {{r.bodies, r.bodies + r.body_count},
                 {r.inertias, r.inertias + r.body_count},
                 {r.contacts, r.contacts + r.contact_count}};
    b3solver_scene_bullet3_destroy(&r);
    b3solver_scene_destroy(&scene);
    return pile;
}

double residual_of(Bullet3Solver &theirs, b3solver *solver, Pile pile)
{
    const cl_mem buffers[] = {upload(solver, pile.bodies), upload(solver, pile.inertias),
                              upload(solver, pile.contacts)};
    theirs.solve(pile.records(), buffers[0], buffers[1], buffers[2]);
    test_read_buffer(solver, buffers[0], pile.bodies.data(),
                     pile.bodies.size() * sizeof(b3solver_bullet3_body));
    for (cl_mem buffer : buffers)
        test_release_buffer(buffer);
    const double residual = pile.measure().residual_rms;
    print_message("Bullet3: residual %g\n", residual);
    return residual;
}

void the_residual_is_no_worse_than_bullet3s(void **state)
{
    b3solver *solver = static_cast<b3solver *>(*state);
    start_bullet3();
    Bullet3Solver theirs(b3solver_get_queue(solver), 16384);
    for (const Pile &pile : {tumbled_pile(), generated("bricks", 17), generated("pile", 16)})
        assert_true(solve(solver, pile, 4).residual_rms <=
                    1.05 * residual_of(theirs, solver, pile));
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_tumbled_pile_converges),
        cmocka_unit_test(the_order_of_real_contacts_does_not_matter),
        cmocka_unit_test(the_residual_is_no_worse_than_bullet3s),
    };
    return cmocka_run_group_tests(tests, test_setup_solver, test_teardown_solver);
}
