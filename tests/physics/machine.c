#include "machine.h"
#include "scenes/scenes.h"

machine *machine_create(void **state, double gravity)
{
    machine *m = test_array(1, sizeof *m);
    m->solver = *state;
    m->params = (b3solver_params)B3SOLVER_PARAMS_INIT;
    m->params.gravity[1] = (float)-gravity;
    return m;
}

static uint32_t add_part(machine *m, vector centre, double mass, vector gyration)
{
    assert_true(m->body_count < MOST_PARTS);
    uint32_t body = m->body_count++;
    double inverse = mass > 0 ? 1 / mass : 0;
    m->places[body] = centre;
    vec_store(m->bodies[body].inverse_mass, vec(inverse, inverse, inverse));
    m->orientations[body].rotation[3] = 1;
    vec_store(m->orientations[body].inverse_inertia,
              vec(inverse / gyration.x, inverse / gyration.y, inverse / gyration.z));
    return body;
}

uint32_t add_bar(machine *m, vector centre, vector sides, double mass)
{
    double x = sides.x * sides.x / 12, y = sides.y * sides.y / 12, z = sides.z * sides.z / 12;
    return add_part(m, centre, mass, vec(y + z, x + z, x + y));
}

uint32_t add_bob(machine *m, vector centre, double radius, double mass)
{
    return add_part(m, centre, mass, vec_scale(vec(1, 1, 1), 0.4 * radius * radius));
}

uint32_t add_wheel(machine *m, vector centre, double radius, double mass)
{
    m->radii[m->body_count] = radius;
    return add_bob(m, centre, radius, mass);
}

void turn_part(machine *m, uint32_t body, vector axis, double angle)
{
    float turn[4] = {0, 0, 0, (float)cos(angle / 2)};
    vec_store(turn, vec_scale(axis, sin(angle / 2) / vec_length(axis)));
    turn_quaternion(m->orientations[body].rotation, turn);
}

b3solver_frame frame_of(const machine *m, uint32_t body, vector place, vector axis)
{
    vector halfway = vec_add(vec_scale(axis, 1 / vec_length(axis)), ALONG);
    halfway = vec_scale(halfway, 1 / vec_length(halfway));
    b3solver_frame frame = {.rotation[3] = (float)halfway.x};
    vec_store(frame.rotation, vec_cross(ALONG, halfway));
    vec_store(frame.position, body == GROUND ? place : vec_sub(place, m->places[body]));
    return b3solver_frame_in_body(frame, NULL,
                                  body == GROUND ? NULL : m->orientations[body].rotation);
}

b3solver_typed_joint *add_joint(machine *m, b3solver_typed_joint joint)
{
    assert_true(m->joint_count < MOST_PARTS);
    m->joints[m->joint_count] = joint;
    return &m->joints[m->joint_count++];
}

b3solver_typed_joint *join(machine *m, joint_maker *make, uint32_t a, uint32_t b, vector place,
                           vector axis)
{
    return add_joint(m, make(a, frame_of(m, a, place, axis), b, frame_of(m, b, place, axis)));
}

void set_turning(machine *m, uint32_t body, vector centre, vector angular)
{
    vec_store(m->velocities[body].linear, vec_cross(angular, vec_sub(m->places[body], centre)));
    vec_store(m->velocities[body].angular, angular);
}

vector direction_of(const machine *m, uint32_t body, vector own)
{
    return body == GROUND ? own : vec_rotate(m->orientations[body].rotation, own);
}

static vector gap_of(const machine *m, const b3solver_typed_joint *joint)
{
    uint32_t a = joint->body_a, b = joint->body_b;
    return vec_sub(vec_add(b == GROUND ? ORIGIN : m->places[b],
                           direction_of(m, b, vec_load(joint->frame_b.position))),
                   vec_add(a == GROUND ? ORIGIN : m->places[a],
                           direction_of(m, a, vec_load(joint->frame_a.position))));
}

b3solver_problem machine_problem(machine *m)
{
    for (uint32_t i = 0; i < m->body_count; i++)
        vec_store(m->bodies[i].position, m->places[i]);
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    problem.body_count = m->body_count;
    problem.bodies = m->bodies;
    problem.orientations = m->orientations;
    problem.velocities = m->velocities;
    problem.accelerations = m->accelerations;
    problem.typed_joint_count = m->joint_count;
    problem.typed_joints = m->joints;
    problem.joint_states = m->states;
    return problem;
}

/* As any engine would write them. Returns their number. */
static uint32_t write_rows(const machine *m, const b3solver_typed_joint *joint, b3solver_row *rows)
{
    uint32_t a = joint->body_a, b = joint->body_b;
    uint32_t count = joint->axes[B3SOLVER_AXIS_ABOUT_Y].upper == 0 ? 5 : 3;
    vector arm_a = direction_of(m, a, vec_load(joint->frame_a.position));
    vector arm_b = direction_of(m, b, vec_load(joint->frame_b.position));
    vector bent = vec_cross(direction_of(m, a, vec_rotate(joint->frame_a.rotation, ALONG)),
                            direction_of(m, b, vec_rotate(joint->frame_b.rotation, ALONG)));
    for (uint32_t i = 0; i < count; i++) {
        vector axis =
            i < 3 ? vec_axis(i)
                  : direction_of(m, a, vec_rotate(joint->frame_a.rotation, vec_axis(i - 2)));
        rows[i] = (b3solver_row){.lower_impulse = -INFINITY, .upper_impulse = INFINITY};
        vec_store(rows[i].linear_b, i < 3 ? axis : ORIGIN);
        vec_store(rows[i].linear_a, i < 3 ? vec_scale(axis, -1) : ORIGIN);
        vec_store(rows[i].angular_b, i < 3 ? vec_cross(arm_b, axis) : axis);
        vec_store(rows[i].angular_a, i < 3 ? vec_cross(axis, arm_a) : vec_scale(axis, -1));
        rows[i].position_error = (float)vec_dot(axis, i < 3 ? gap_of(m, joint) : bent);
    }
    return count;
}

static void use_rows(machine *m, b3solver_problem *problem, b3solver_joint *joints,
                     b3solver_row *rows)
{
    for (uint32_t i = 0; i < m->joint_count; i++) {
        const b3solver_typed_joint *joint = &m->joints[i];
        joints[i] = (b3solver_joint){joint->body_a, joint->body_b, problem->row_count,
                                     write_rows(m, joint, rows + problem->row_count)};
        problem->row_count += joints[i].row_count;
    }
    for (uint32_t i = 0; i < m->body_count; i++)
        store_world_inertia(m->bodies[i].inverse_inertia, m->orientations[i].rotation,
                            m->orientations[i].inverse_inertia);
    problem->orientations = NULL;
    problem->typed_joint_count = 0;
    problem->joint_count = m->joint_count;
    problem->joints = joints;
    problem->rows = rows;
    problem->row_warm_starts = m->row_warm_starts;
}

void machine_step(machine *m, int steps)
{
    static b3solver_contact contacts[MOST_PARTS];
    static b3solver_pose_change changes[MOST_PARTS];
    static b3solver_joint joints[MOST_PARTS];
    static b3solver_row rows[5 * MOST_PARTS];
    for (int step = 0; step < steps; step++) {
        b3solver_problem problem = machine_problem(m);
        for (uint32_t i = 0; i < m->body_count; i++) {
            if (m->radii[i] == 0)
                continue;
            contacts[problem.contact_count++] = (b3solver_contact){
                .body_a = i,
                .body_b = GROUND,
                .normal = {0, 1, 0},
                .point_count = 1,
                .friction = 1,
                .points = {{.anchor_a = {0, (float)-m->radii[i], 0},
                            .separation = (float)(m->places[i].y - m->radii[i])}}};
        }
        problem.contacts = contacts;
        problem.warm_starts = m->warm_starts;
        problem.pose_changes = changes;
        if (m->as_rows)
            use_rows(m, &problem, joints, rows);
        assert_ok(m->solver, b3solver_solve_contacts(m->solver, &m->params, &problem));
        for (uint32_t i = 0; i < m->body_count; i++) {
            m->places[i] = vec_add(m->places[i], vec_load(changes[i].translation));
            turn_quaternion(m->orientations[i].rotation, changes[i].rotation);
        }
    }
}

static double worse(double old, double next)
{
    return next > old || isnan(next) ? next : old;
}

double greatest(machine *m, int steps, machine_measure *measure)
{
    double most = -INFINITY;
    for (int step = 0; step < steps; step++) {
        machine_step(m, 1);
        most = worse(most, measure(m));
    }
    return most;
}

vector velocity_of_part(const machine *m, uint32_t body)
{
    return vec_load(m->velocities[body].linear);
}

vector spin_of_part(const machine *m, uint32_t body)
{
    return vec_load(m->velocities[body].angular);
}

static double mass_of(const machine *m, uint32_t body)
{
    double inverse = m->bodies[body].inverse_mass[0];
    return inverse > 0 ? 1 / inverse : 0;
}

static vector own_momentum(const machine *m, uint32_t body)
{
    vector sum = ORIGIN;
    for (unsigned k = 0; k < 3 && mass_of(m, body) > 0; k++) {
        vector axis = direction_of(m, body, vec_axis(k));
        sum = vec_add(sum, vec_scale(axis, vec_dot(axis, spin_of_part(m, body)) /
                                               m->orientations[body].inverse_inertia[k]));
    }
    return sum;
}

vector angular_momentum(const machine *m)
{
    vector sum = ORIGIN;
    for (uint32_t i = 0; i < m->body_count; i++)
        sum = vec_add(vec_add(sum, own_momentum(m, i)),
                      vec_scale(vec_cross(m->places[i], velocity_of_part(m, i)), mass_of(m, i)));
    return sum;
}

double kinetic_energy(const machine *m)
{
    double sum = 0;
    for (uint32_t i = 0; i < m->body_count; i++)
        sum += mass_of(m, i) * vec_dot(velocity_of_part(m, i), velocity_of_part(m, i)) +
               vec_dot(own_momentum(m, i), spin_of_part(m, i));
    return sum / 2;
}

double whole_energy(const machine *m)
{
    double sum = kinetic_energy(m);
    for (uint32_t i = 0; i < m->body_count; i++)
        sum -= mass_of(m, i) * vec_dot(vec_load(m->params.gravity), m->places[i]);
    for (uint32_t i = 0; i < m->joint_count; i++) {
        for (int k = 0; k < B3SOLVER_AXIS_COUNT; k++) {
            const b3solver_joint_axis *axis = &m->joints[i].axes[k];
            sum += axis->stiffness * pow(m->states[i].position[k] - axis->target_position, 2) / 2;
        }
    }
    return sum;
}

double top_speed(const machine *m)
{
    double most = 0;
    for (uint32_t i = 0; i < m->body_count; i++)
        most = worse(most, vec_length(velocity_of_part(m, i)));
    return most;
}

double widest_gap(const machine *m)
{
    double most = 0;
    for (uint32_t i = 0; i < m->joint_count; i++) {
        const b3solver_joint_axis *axes = m->joints[i].axes;
        if (axes[0].upper == 0 && axes[1].upper == 0 && axes[2].upper == 0 && !m->states[i].broken)
            most = worse(most, vec_length(gap_of(m, &m->joints[i])));
    }
    return most;
}
