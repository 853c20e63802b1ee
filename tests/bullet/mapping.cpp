/* Bullet's constraints mean as typed joints what they mean to Bullet: signs, axes and orders. Each
 * is set up askew between two free bodies, driven for a while, and compared with
 * Bullet's solver. */
#include "mounts.hpp"

namespace
{

struct Pair {
    btRigidBody &a, &b;
    btTransform frame;
};

Pair add_pair(World &world)
{
    world->setGravity(zero);
    const btVector3 place(btScalar(4 * world.bodies().size()), 0, 0);
    btRigidBody &a = world.add(world.box(1, 1, 1), 3, place, btQuaternion(btVector3(1, 2, 3), 1));
    btRigidBody &b = world.add(world.box(1, 1, 1), 2, place + btVector3(0.1, 0.2, 0),
                               btQuaternion(btVector3(3, -1, 1), 2));
    a.setDamping(0.9, 0.9);
    b.setDamping(0.9, 0.9);
    return {a, b, btTransform(btQuaternion(btVector3(-2, 1, 2), 0.7), place)};
}

void same_pose(Log &log, const Pair &pair, btScalar tolerance = 0.01)
{
    const btTransform between = pair.a.getWorldTransform().inverseTimes(pair.b.getWorldTransform());
    const btVector3 probe(0.3, 0.5, 0.7), other(0.9, -0.2, 0.1), weights(1, -0.6, 0.8);
    log.same("where B is in A", (between * probe).dot(weights), tolerance);
    log.same("and another point", (between * other).dot(probe), tolerance);
}

/* Bullet's own answers need shorter steps. */
void hinges_and_sliders(World &world, Log &log)
{
    world.dt /= 4;
    for (const bool in_a : {false, true}) {
        const Pair stopped = add_pair(world), free = add_pair(world), slid = add_pair(world);
        auto &hinge = couple<btHingeConstraint>(world, stopped.a, stopped.b, stopped.frame, in_a);
        hinge.setLimit(-0.3, 3.6);
        hinge.enableAngularMotor(true, 3, 1);
        auto &wide = couple<btHingeConstraint>(world, free.a, free.b, free.frame, in_a);
        wide.setLimit(-10, 10);
        wide.enableAngularMotor(true, -2, 1);
        auto &slider = couple<btSliderConstraint>(world, slid.a, slid.b, slid.frame, in_a);
        slider.setLowerLinLimit(-0.1);
        slider.setUpperLinLimit(0.4);
        slider.setPoweredLinMotor(true);
        slider.setTargetLinMotorVelocity(1);
        slider.setMaxLinMotorForce(50);
        slider.setLowerAngLimit(-0.5);
        slider.setUpperAngLimit(0.9);
        slider.setPoweredAngMotor(true);
        slider.setTargetAngMotorVelocity(1);
        slider.setMaxAngMotorForce(2);
        world.step(600);
        same_pose(log, stopped);
        same_pose(log, free);
        same_pose(log, slid);
    }
}

template <typename Joint> void set_ranges(Joint &joint)
{
    joint.setLinearLowerLimit(btVector3(-0.1, -0.2, -0.3));
    joint.setLinearUpperLimit(btVector3(0.3, 0.15, 0.05));
    joint.setAngularLowerLimit(btVector3(-0.2, -0.5, -0.7));
    joint.setAngularUpperLimit(btVector3(0.8, 0.6, 0.3));
}

void orders_of_six_axes(World &world, Log &log)
{
    for (int order = RO_XYZ; order <= RO_ZYX; order++) {
        const Pair pair = add_pair(world);
        auto &joint = couple<btGeneric6DofSpring2Constraint>(world, pair.a, pair.b, pair.frame,
                                                             static_cast<RotateOrder>(order));
        set_ranges(joint);
        for (int axis = 0; axis < 6; axis++) {
            joint.enableMotor(axis, true);
            joint.setTargetVelocity(axis, (axis + order) % 3 || axis == order ? 1 : -1);
            joint.setMaxMotorForce(axis, 20);
            joint.setServo(axis, axis == order);
            joint.setServoTarget(axis, -0.08);
        }
        world.step(90);
        same_pose(log, pair);
    }
}

void the_older_six_axes(World &world, Log &log)
{
    const Pair driven = add_pair(world), sprung = add_pair(world);
    auto &motors = couple<btGeneric6DofConstraint>(world, driven.a, driven.b, driven.frame, true);
    auto &springs =
        couple<btGeneric6DofSpringConstraint>(world, sprung.a, sprung.b, sprung.frame, true);
    set_ranges(motors);
    set_ranges(springs);
    for (int axis = 0; axis < 3; axis++) {
        motors.getTranslationalLimitMotor()->m_enableMotor[axis] = true;
        motors.getTranslationalLimitMotor()->m_targetVelocity[axis] = axis == 1 ? -1 : 1;
        motors.getTranslationalLimitMotor()->m_maxMotorForce[axis] = 20;
        motors.getRotationalLimitMotor(axis)->m_enableMotor = true;
        motors.getRotationalLimitMotor(axis)->m_targetVelocity = axis == 2 ? -1 : 1;
    }
    for (int axis = 0; axis < 6; axis++) {
        springs.enableSpring(axis, true);
        springs.setStiffness(axis, 50);
        springs.setDamping(axis, 0.005);
        springs.setEquilibriumPoint(axis, axis < 3 ? -0.08 : 0.25);
    }
    world.step(240);
    same_pose(log, driven);
    same_pose(log, sprung);
}

/* Bullet's middle angle ends at a quarter turn. */
void a_lone_angle_turns_all_the_way(World &world, Log &log)
{
    btRigidBody &body = add_cube(world, zero);
    auto &joint = mount<btGeneric6DofSpring2Constraint>(world, body, btTransform(level, zero));
    for (int axis = 0; axis < 6; axis++)
        joint.setLimit(axis, axis == 4, 0);
    body.setAngularVelocity(btVector3(0, 3, 0));
    world.step(120);
    log.answer("its speed", body.getAngularVelocity().y(), 3, 1e-3);
}

/* Under a mixed torque the two solvers slide to different places on the cone, which is fixed
 * in B. */
void an_elliptic_cone(World &world, Log &log)
{
    world->setGravity(zero);
    for (const btVector3 &torque :
         {btVector3(1, 0, 0), btVector3(0, -1, 0), z_axis, btVector3(1, 1, 0)}) {
        btRigidBody &body = add_cube(world, btVector3(btScalar(world.bodies().size()), 0, 0));
        mount<btConeTwistConstraint>(world, body, body.getWorldTransform())
            .setLimit(0.4, 1, 0.6, 0.9);
        body.setDamping(0.95, 0.95);
        for (int step = 0; step < 180; step++) {
            body.applyTorque(torque / 2);
            world.step();
        }
        const btVector3 axis = body.getWorldTransform().getBasis()[0];
        const btScalar aside = btSqrt(axis.y() * axis.y() + axis.z() * axis.z());
        const btVector3 swing = axis * btAtan2(aside, axis.x()) / btMax(aside, SIMD_EPSILON);
        log.same("swing over its limit", (swing * btVector3(0, 1 / 0.36, 1 / 0.9)).length(), 0.02);
        if (torque.y() == 0)
            log.same("angle", body.getOrientation().getAngle(), 0.01);
    }
}

void damping_of_a_ball_joint(World &world, Log &log)
{
    world->setGravity(zero);
    btRigidBody &body = add_ball(world, zero);
    hang(world, body, zero).m_setting.m_damping = 0.3;
    body.setLinearVelocity(btVector3(2, 0, 0));
    world.step(4);
    log.same("how far it gets", position(body).x(), 2e-3);
    log.same("its speed", body.getLinearVelocity().x(), 0.02);
}

/* It names Bullet's type, and holds nothing. */
struct Unhinged : btHingeConstraint {
    using btHingeConstraint::btHingeConstraint;

    void getInfo2(btConstraintInfo2 *) override {}
};

void a_subclass_keeps_its_own_rows(World &world, Log &log)
{
    btRigidBody &body = add_cube(world, zero);
    mount<Unhinged>(world, body, btTransform(level, zero));
    world.step(60);
    log.answer("it falls", speed(body), g, 1e-3);
}

btScalar stretch_of_chain(World &world, int iterations, int own_iterations)
{
    const btVector3 top(0, 0, btScalar(world.bodies().size())), link(0, -0.5, 0);
    const int first = world->getNumConstraints();
    btRigidBody &last = add_chain(world, top, link, 6, 1);
    btRigidBody &load = add_ball(world, top + link * 7, 20);
    world.join<btPoint2PointConstraint>(last, load, point_in(last, top + link * 6), -link);
    /* A chain that could not break would be solved directly, and hardly stretch at all. */
    world->getConstraint(first)->setBreakingImpulseThreshold(1000);
    world->getSolverInfo().m_numIterations = iterations;
    world->getConstraint(first + 3)->setOverrideNumSolverIterations(own_iterations);
    world.step(90);
    return position(load).distance(top) - btScalar(3.5);
}

void more_iterations_stretch_less(World &world, Log &log)
{
    const btScalar usual = stretch_of_chain(world, 10, -1);
    log.answer("a constraint's own 40", stretch_of_chain(world, 10, 40) / usual, 0.25, 0.05);
    log.answer("the world's 40", stretch_of_chain(world, 40, -1) / usual, 0.25, 0.05);
}

} // namespace

std::vector<Scenario> mapping_scenarios()
{
    return {SCENARIO(hinges_and_sliders),
            SCENARIO(orders_of_six_axes),
            SCENARIO(the_older_six_axes),
            SCENARIO(a_lone_angle_turns_all_the_way),
            SCENARIO(an_elliptic_cone),
            SCENARIO(damping_of_a_ball_joint),
            SCENARIO(a_subclass_keeps_its_own_rows),
            SCENARIO(more_iterations_stretch_less)};
}
