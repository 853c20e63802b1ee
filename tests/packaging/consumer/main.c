/* A program from outside the project. It makes an OpenCL call of its own, so that it links only if
 * the package brings OpenCL along, and stops a falling ball. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <b3solver/b3solver.h>

#include <math.h>
#include <stdio.h>

static b3solver_status drop_ball(b3solver *solver, b3solver_motion *velocity)
{
    const b3solver_body ball = {{0, 1, 0}, {1, 1, 1}, {2.5f, 2.5f, 2.5f, 0, 0, 0}};
    const b3solver_contact contact = {.body_b = B3SOLVER_NO_BODY,
                                      .normal = {0, 1, 0},
                                      .point_count = 1,
                                      .points = {{.anchor_a = {0, -1, 0}}}};
    b3solver_params params = B3SOLVER_PARAMS_INIT;
    params.substeps = 1;
    b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
    problem.body_count = problem.contact_count = 1;
    problem.bodies = &ball;
    problem.velocities = velocity;
    problem.contacts = &contact;
    return b3solver_solve_contacts(solver, &params, &problem);
}

int main(void)
{
    char error[1024];
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.error = error;
    options.error_size = sizeof error;
    b3solver *solver = NULL;
    if (b3solver_create(&options, &solver) != B3SOLVER_OK) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }
    b3solver_motion velocity = {.linear = {0, -0.5f, 0}};
    b3solver_status status = drop_ball(solver, &velocity);
    cl_command_queue queue = b3solver_get_queue(solver);
    cl_int finished = queue ? clFinish(queue) : CL_SUCCESS;
    printf("b3solver %s: %s, speed %g\n", b3solver_version(), b3solver_status_name(status),
           velocity.linear[1]);
    b3solver_destroy(solver);
    return status == B3SOLVER_OK && finished == CL_SUCCESS && fabsf(velocity.linear[1]) < 1e-4f ? 0
                                                                                                : 1;
}
