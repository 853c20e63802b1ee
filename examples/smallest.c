#include <b3solver/b3solver.h>
#include <stdio.h>

int main(void)
{
    /* A ball of 1 kg meets the ground at 4 m/s. */
    b3solver_body ball = {.inverse_mass = {1, 1, 1}, .inverse_inertia = {10, 10, 10}};
    b3solver_motion velocity = {.linear = {0, -4, 0}};
    b3solver_contact contact = {
        .body_b = B3SOLVER_NO_BODY, .normal = {0, 1, 0}, .point_count = 1, .restitution = 0.5f};

    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    problem.body_count = problem.contact_count = 1;
    problem.bodies = &ball;
    problem.velocities = &velocity;
    problem.contacts = &contact;

    b3solver *solver;
    b3solver_status status = b3solver_create(NULL, &solver);
    if (status == B3SOLVER_OK)
        status = b3solver_solve_contacts(solver, NULL, &problem);
    printf("%s: it leaves at %.1f m/s\n", b3solver_status_name(status), velocity.linear[1]);
    b3solver_destroy(solver);
    return status;
}
