/* Each kind of btTypedConstraint, with limits, motors, springs, breaking and feedback. */
#include "mounts.hpp"

namespace
{

struct Swing {
    btScalar period, amplitude; /* the amplitude is that of the last whole cycle */
};

/* Watches a coordinate of the body that swings about 0. */
Swing watch(World &world, const btRigidBody &body, int axis, int steps)
{
    std::vector<btScalar> crossings;
    btScalar last = position(body)[axis], peak = 0, amplitude = 0;
    for (int i = 0; i < steps; i++) {
        world.step();
        const btScalar now = position(body)[axis];
        peak = btMax(peak, now);
        if (last > 0 && now <= 0) {
            crossings.push_back((i + last / (last - now)) * world.dt);
            amplitude = peak;
            peak = 0;
        }
        last = now;
    }
    if (crossings.size() < 2)
        return {0, 0};
    return {(crossings.back() - crossings.front()) / btScalar(crossings.size() - 1), amplitude};
}

void pendulum(World &world, Log &log)
{
    const btScalar angle = 0.1, inertia = 1 + 0.4 * 0.25;
    btRigidBody &bob = add_ball(world, btVector3(btSin(angle), -btCos(angle), 0));
    hang(world, bob, zero);
    const Swing swing = watch(world, bob, 0, 1200);
    log.answer("period", swing.period, SIMD_2_PI * btSqrt(inertia / g), 0.01);
    log.answer("amplitude after 20 s", swing.amplitude, btSin(angle), 0.003);
}

void wide_pendulum(World &world, Log &log)
{
    btRigidBody &bob = add_ball(world, btVector3(2, 0, 0));
    hang(world, bob, zero);
    btScalar stretch = 0, most_energy = 0;
    for (int i = 0; i < 600; i++) {
        world.step();
        stretch = btMax(stretch, btFabs(position(bob).length() - 2));
        most_energy = btMax(most_energy, total_energy(bob));
    }
    log.fault("stretch", stretch, 1e-3);
    log.fault("energy gained, of 20 J", most_energy, 0.2);
    log.answer("energy lost", -total_energy(bob), 0, 0.2);
}

void feedback(World &world, Log &log)
{
    btRigidBody &upper = add_ball(world, btVector3(0, -1, 0), 2);
    btRigidBody &lower = add_ball(world, btVector3(0, -3, 0), 3);
    hang(world, upper, zero);
    auto &link =
        world.join<btPoint2PointConstraint>(upper, lower, btVector3(0, -1, 0), btVector3(0, 1, 0));
    btRigidBody &beam = add_cube(world, btVector3(11, 0, 0), 2);
    auto &weld = mount<btFixedConstraint>(world, beam, btTransform(level, btVector3(10, 0, 0)));
    btJointFeedback on_link = {zero, zero, zero, zero}, on_weld = on_link;
    link.setJointFeedback(&on_link);
    weld.setJointFeedback(&on_weld);
    world.step(120);
    log.answer("force on the lower ball", on_link.m_appliedForceBodyB.y(), 3 * g, 0.02);
    log.answer("and on the upper", on_link.m_appliedForceBodyA.y(), -3 * g, 0.02);
    log.answer("force on the beam", on_weld.m_appliedForceBodyB.y(), 2 * g, 0.02);
    log.answer("sag of the beam", position(beam).y(), 0, 5e-3);
    log.same("impulse of the last row", weld.internalGetAppliedImpulse(), 1e-3);
}

void hinge(World &world, Log &log)
{
    btRigidBody &door = add_cube(world, btVector3(1, 0, 0));
    auto &stop = mount<btHingeConstraint>(world, door, btTransform(level, zero));
    stop.setLimit(-0.5, 0.5);
    btRigidBody &wheel = add_cube(world, btVector3(9, 0, 0));
    auto &axle = mount<btHingeConstraint>(world, wheel, wheel.getWorldTransform());
    axle.enableAngularMotor(true, 30, 2 * world.dt);
    world.step(60);
    log.answer("a motor of 2 N m, after 1 s", btFabs(wheel.getAngularVelocity().z()), 12, 0.01);
    world.step(180);
    log.same("at full speed", wheel.getAngularVelocity().z(), 0.01);
    log.answer("rests on its limit", btFabs(stop.getHingeAngle()), 0.5, 0.01);
    log.fault("speed there", speed(door), 1e-3);
}

void slider(World &world, Log &log)
{
    const btQuaternion downhill(z_axis, btRadians(-30));
    btRigidBody &sled = add_cube(world, zero);
    auto &rail = mount<btSliderConstraint>(world, sled, btTransform(downhill, zero), true);
    rail.setLowerLinLimit(-1);
    rail.setUpperLinLimit(3);
    world.step(30);
    log.answer("speed down the rail", speed(sled), 2.5, 0.01);
    world.step(150);
    log.answer("stops at the limit", rail.getLinearPos(), 3, 0.01);
    rail.setPoweredLinMotor(true);
    rail.setTargetLinMotorVelocity(-1);
    rail.setMaxLinMotorForce(100);
    world.step(60);
    log.answer("driven back up", speed(sled), 1, 0.01);
    log.fault("off the rail", btFabs(quatRotate(downhill.inverse(), position(sled)).y()), 1e-3);
}

void cone_twist(World &world, Log &log)
{
    btRigidBody &arm = add_cube(world, btVector3(1, 0, 0));
    mount<btConeTwistConstraint>(world, arm, btTransform(level, zero)).setLimit(0.6, 0.6, 0.2);
    arm.setDamping(0.5, 0.5);
    arm.setAngularVelocity(btVector3(3, 0, 0));
    world.step(480);
    log.answer("rests on the cone", position(arm).angle(btVector3(1, 0, 0)), 0.6, 0.01);
    log.answer("length", position(arm).length(), 1, 2e-3);
}

template <typename Joint>
void check_six_axes(World &world, Log &log, btRigidBody &body, Joint &joint)
{
    joint.setLinearLowerLimit(btVector3(0, -1, 0));
    joint.setLinearUpperLimit(btVector3(0, 1, 0));
    joint.setAngularLowerLimit(btVector3(0, 0, -0.4));
    joint.setAngularUpperLimit(btVector3(0, 0, 0.4));
    for (int i = 0; i < 180; i++) {
        body.applyTorque(btVector3(1, 1, 1));
        body.applyCentralForce(btVector3(3, 0, 3));
        world.step();
    }
    log.answer("linear limit", position(body).y(), -1, 5e-3);
    log.answer("locked axis", position(body).x(), 0, 2e-3);
    log.answer("angular limit", body.getOrientation().getAngle(), 0.4, 5e-3);
    log.fault("speed", speed(body), 1e-3);
}

void six_axes(World &world, Log &log)
{
    btRigidBody &body = add_cube(world, zero);
    check_six_axes(world, log, body,
                   mount<btGeneric6DofConstraint>(world, body, btTransform(level, zero), true));
}

void six_axes_second_kind(World &world, Log &log)
{
    btRigidBody &body = add_cube(world, zero);
    check_six_axes(world, log, body,
                   mount<btGeneric6DofSpring2Constraint>(world, body, btTransform(level, zero)));
}

/* A spring of 100 N/m along y, which carries 1 kg at y = 0. */
template <typename Joint> void add_spring(Joint &joint)
{
    joint.setLinearLowerLimit(btVector3(0, 1, 0));
    joint.setLinearUpperLimit(btVector3(0, -1, 0));
    joint.enableSpring(1, true);
    joint.setStiffness(1, 100);
    joint.setEquilibriumPoint(1, 0.1);
}

void spring(World &world, Log &log)
{
    btRigidBody &body = add_cube(world, btVector3(0, 0, 0));
    auto &joint = mount<btGeneric6DofSpring2Constraint>(world, body, btTransform(level, zero));
    add_spring(joint);
    body.translate(btVector3(0, 0.05, 0));
    const Swing swing = watch(world, body, 1, 600);
    log.answer("period", swing.period, SIMD_2_PI / 10, 0.005);
    log.answer("amplitude after 10 s", swing.amplitude, 0.05, 0.002);
    joint.setDamping(1, 5);
    world.step(240);
    log.answer("damped, it rests at", position(body).y(), 0, 1e-3);
}

void spring_first_kind(World &world, Log &log)
{
    btRigidBody &body = add_cube(world, btVector3(0, 0, 0));
    add_spring(mount<btGeneric6DofSpringConstraint>(world, body, btTransform(level, zero), true));
    body.translate(btVector3(0, 0.05, 0));
    const Swing swing = watch(world, body, 1, 300);
    log.same("period", swing.period, 0.01);
    log.same("amplitude after 5 s", swing.amplitude, 0.005);
}

void servo(World &world, Log &log)
{
    btRigidBody &arm = add_cube(world, btVector3(1, 0, 0));
    auto &joint = mount<btGeneric6DofSpring2Constraint>(world, arm, btTransform(level, zero));
    joint.setAngularLowerLimit(btVector3(0, 0, 1));
    joint.setAngularUpperLimit(btVector3(0, 0, -1));
    joint.enableMotor(5, true);
    joint.setServo(5, true);
    joint.setServoTarget(5, 0.8);
    joint.setTargetVelocity(5, 2);
    joint.setMaxMotorForce(5, 100);
    world.step(120);
    log.answer("angle", joint.getAngle(2), 0.8, 5e-3);
}

void gears(World &world, Log &log)
{
    btRigidBody &driver = add_cube(world, zero), &driven = add_cube(world, btVector3(3, 0, 0));
    mount<btHingeConstraint>(world, driver, driver.getWorldTransform());
    mount<btHingeConstraint>(world, driven, driven.getWorldTransform());
    world.join<btGearConstraint>(driver, driven, z_axis, z_axis, 2);
    for (int i = 0; i < 60; i++) {
        driver.applyTorque(z_axis);
        world.step();
    }
    log.answer("driver", driver.getAngularVelocity().z(), 6 / 1.25, 0.01);
    log.answer("driven", driven.getAngularVelocity().z(), -3 / 1.25, 0.01);
}

void universal(World &world, Log &log)
{
    btRigidBody &in = add_cube(world, btVector3(-1, 0, 0)),
                &out = add_cube(world, btVector3(1, 0, 0));
    const btQuaternion along_x(btVector3(0, 1, 0), SIMD_HALF_PI);
    mount<btHingeConstraint>(world, in, btTransform(along_x, position(in)))
        .enableAngularMotor(true, 3, 1);
    hang(world, out, position(out));
    world.join<btUniversalConstraint>(in, out, zero, btVector3(0, 1, 0), z_axis);
    world.step(120);
    log.answer("the shaft turns", btFabs(out.getAngularVelocity().x()), 3, 0.01);
}

/* Four btHinge2Constraint wheels, each with a spring and a motor. */
void car(World &world, Log &log)
{
    world.add_ground(200);
    btRigidBody &body = world.add(world.box(3, 0.4, 1.5), 100, btVector3(0, 1, 0));
    for (int i = 0; i < 4; i++) {
        btVector3 hub(i % 2 ? 1.3 : -1.3, 0.5, i / 2 ? 1.3 : -1.3), up(0, 1, 0), axle = z_axis;
        auto &joint = world.join<btHinge2Constraint>(body, add_ball(world, hub, 10), hub, up, axle);
        joint.setLowerLimit(0);
        joint.setUpperLimit(0);
        joint.setStiffness(2, 2000);
        joint.setDamping(2, 200);
        joint.enableMotor(3, true);
        joint.setTargetVelocity(3, 10);
        joint.setMaxMotorForce(3, 50);
    }
    world.step(300);
    log.answer("speed", speed(body), 5, 0.05);
    log.answer("ride height", position(body).y(), 1 - 250.0 / 2000, 0.01);
}

void breaking(World &world, Log &log)
{
    const btScalar weight = g * world.dt;
    btRigidBody &kept = add_ball(world, btVector3(0, -1, 0)),
                &lost = add_ball(world, btVector3(9, -1, 0));
    btTypedConstraint &strong = hang(world, kept, zero),
                      &weak = hang(world, lost, btVector3(9, 0, 0));
    strong.setBreakingImpulseThreshold(3);
    weak.setBreakingImpulseThreshold(0.9 * weight);
    world.step(60);
    log.holds("weight breaks the weak joint alone", strong.isEnabled() && !weak.isEnabled());
    log.answer("its ball falls", speed(lost), g - 0.9 * weight, 0.2);
    kept.applyCentralImpulse(btVector3(0, -2.5, 0));
    world.step(60);
    log.holds("a blow below the threshold holds", strong.isEnabled());
    kept.applyCentralImpulse(btVector3(0, -5, 0));
    world.step();
    log.holds("one above it breaks", !strong.isEnabled());
    log.answer("and keeps the rest", speed(kept), 5 + weight - 3, 0.01);
}

void erp_and_cfm(World &world, Log &log)
{
    btRigidBody &soft = add_ball(world, btVector3(0, -1, 0), 3);
    btTypedConstraint &rubber = hang(world, soft, zero);
    rubber.setParam(BT_CONSTRAINT_CFM, 0.5);
    rubber.setParam(BT_CONSTRAINT_ERP, 0.1);
    world.step(240);
    log.answer("sag with a CFM", -1 - position(soft).y(), g * world.dt * world.dt * 0.5 / 0.1,
               1e-4);

    world->setGravity(zero);
    for (btScalar erp : {0.0, 0.05, 0.9}) {
        btRigidBody &body = add_ball(world, btVector3(9, 0, 99 * erp));
        hang(world, body, position(body)).setParam(BT_CONSTRAINT_ERP, erp);
        body.translate(btVector3(0, 0.02, 0));
        world.step(10);
        log.same("error left after 10 steps", position(body).y(), 3e-3);
    }
}

/* It swings in no plane of the axes, so that every row carries load and needs its warm start. It
 * could break, and so is swept; physics/trees.c has the same chain solved directly. */
void heavy_chain(World &world, Log &log)
{
    const btVector3 link(0.3, 0, 0.4);
    const struct {
        btScalar mass, erp;
    } cases[] = {{50, 0}, {50, 0.8}, {150, 0}};
    for (const auto &item : cases) {
        const btScalar erp = item.erp;
        const btVector3 top(0, 0, 50 * erp + item.mass), hook = top + link * 12;
        const int first = world->getNumConstraints();
        btRigidBody &last = add_chain(world, top, link, 12, 1);
        btRigidBody &weight = add_ball(world, hook + link, item.mass);
        world.join<btPoint2PointConstraint>(last, weight, point_in(last, hook), -link);
        world->getConstraint(first)->setBreakingImpulseThreshold(1e5);
        for (int i = first; erp > 0 && i < world->getNumConstraints(); i++)
            world->getConstraint(i)->setParam(BT_CONSTRAINT_ERP, erp);
        btScalar longest = 0, most_energy = 0;
        for (int i = 0; i < 400; i++) {
            world.step();
            longest = btMax(longest, position(weight).distance(top));
            btScalar energy = 0;
            for (size_t k = world.bodies().size() - 13; k < world.bodies().size(); k++)
                energy += total_energy(*world.bodies()[k]);
            most_energy = btMax(most_energy, energy);
        }
        log.answer("stretch, within a hundredth", longest / 6.5, 1, 0.01);
        log.answer("energy gained, of 3,600 J or more", most_energy, 0, 1);
    }
}

/* A constraint of the user's own, with more rows than one of the solver's joints may have. */
class ManyMotors : public btTypedConstraint
{
public:
    explicit ManyMotors(btRigidBody &body) : btTypedConstraint(MAX_CONSTRAINT_TYPE, body) {}

    void getInfo1(btConstraintInfo1 *info) override
    {
        info->m_numConstraintRows = 100;
    }

    void getInfo2(btConstraintInfo2 *info) override
    {
        for (int row = 0; row < 100 * info->rowskip; row += info->rowskip) {
            info->m_J1linearAxis[row] = 1;
            info->m_constraintError[row] = 50;
            info->m_lowerLimit[row] = 0;
            info->m_upperLimit[row] = btScalar(0.02) / info->fps;
        }
    }

    void setParam(int, btScalar, int) override {}

    btScalar getParam(int, int) const override
    {
        return 0;
    }
};

void custom_constraint(World &world, Log &log)
{
    btRigidBody &body = add_cube(world, zero);
    world.join<ManyMotors>(body);
    world.step(60);
    log.answer("100 motors of 0.02 N, after 1 s", body.getLinearVelocity().x(), 2, 1e-3);
}

void joints_come_and_go(World &world, Log &log)
{
    btRigidBody &crane = add_kinematic(world, world.box(1, 1, 1), zero);
    btRigidBody &load = add_ball(world, btVector3(0, -2, 0));
    auto &rope = world.join<btPoint2PointConstraint>(crane, load, zero, btVector3(0, 2, 0));
    for (int i = 0; i < 60; i++) {
        crane.getWorldTransform().getOrigin() += btVector3(0, world.dt, 0);
        world.step();
    }
    log.answer("lifted by a kinematic body", load.getLinearVelocity().y(), 1, 2e-3);
    rope.setEnabled(false);
    world.step(6);
    log.answer("disabled", load.getLinearVelocity().y(), 0, 2e-3);
    rope.setEnabled(true);
    world.step(60);
    log.answer("enabled", position(load).y(), -1, 2e-3);
    world->removeConstraint(&rope);
    world.step(6);
    log.answer("removed", load.getLinearVelocity().y(), -1, 2e-3);
}

} // namespace

std::vector<Scenario> joint_scenarios()
{
    return {SCENARIO(pendulum),
            SCENARIO(wide_pendulum),
            SCENARIO(feedback),
            SCENARIO(hinge),
            SCENARIO(slider),
            SCENARIO(cone_twist),
            SCENARIO(six_axes),
            SCENARIO(six_axes_second_kind),
            SCENARIO(spring),
            SCENARIO(spring_first_kind),
            SCENARIO(servo),
            SCENARIO(gears),
            SCENARIO(universal),
            SCENARIO(car),
            SCENARIO(breaking),
            SCENARIO(erp_and_cfm),
            SCENARIO(heavy_chain),
            SCENARIO(custom_constraint),
            SCENARIO(joints_come_and_go)};
}
