/* Bullet3's GPU solver, for the programs and tests that run it beside ours. */
#ifndef B3SOLVER_BENCH_BULLET3_HPP
#define B3SOLVER_BENCH_BULLET3_HPP

#include "scenes/scenes.h"

#include <Bullet3Collision/NarrowPhaseCollision/b3Config.h>
#include <Bullet3Common/b3Logging.h>
#include <Bullet3OpenCL/Initialize/b3OpenCLUtils.h>
#include <Bullet3OpenCL/RigidBody/b3GpuPgsContactSolver.h>

#include <cstdio>

inline void start_bullet3()
{
    /* Its messages would otherwise mix with results on the standard output stream. */
    b3SetCustomPrintfFunc([](const char *) {});
    b3SetCustomWarningMessageFunc([](const char *) {});
    b3SetCustomErrorMessageFunc([](const char *message) { std::fputs(message, stderr); });
    /* It would keep kernels in a folder of the working directory. None can be made under this. */
    b3OpenCLUtils::setCachePath("/dev/null/");
    /* This call loads its OpenCL entry points. */
    b3OpenCLUtils::getNumPlatforms();
}

class Bullet3Solver
{
public:
    /* Call start_bullet3() first. */
    Bullet3Solver(cl_command_queue queue, uint32_t capacity)
        : m_solver(property<cl_context>(queue, CL_QUEUE_CONTEXT),
                   property<cl_device_id>(queue, CL_QUEUE_DEVICE), queue,
                   static_cast<int>(capacity))
    {
        m_config.m_maxContactCapacity = static_cast<int>(capacity);
    }

    uint32_t capacity() const
    {
        return static_cast<uint32_t>(m_config.m_maxContactCapacity);
    }

    /* Takes only the counts from `records`. Reorders `contacts`. */
    void solve(const b3solver_scene_bullet3 &records, cl_mem bodies, cl_mem inertias,
               cl_mem contacts)
    {
        m_solver.solveContacts(static_cast<int>(records.body_count), bodies, inertias,
                               static_cast<int>(records.contact_count), contacts, m_config,
                               records.static_index);
    }

private:
    template <typename Value> static Value property(cl_command_queue queue, cl_uint name)
    {
        Value value = nullptr;
        clGetCommandQueueInfo(queue, name, sizeof value, &value, nullptr);
        return value;
    }

    b3GpuPgsContactSolver m_solver;
    b3Config m_config;
};

#endif
