/* Bullet3's own GPU collision detection feeds b3solver, and no body or contact visits the host.
 *
 * Stacks of turned cubes drop onto the ground. The program checks that they come to rest standing,
 * and that they sink further once the warm-start cache is turned off. */
#include <b3solver/bullet3.h>

#include <Bullet3Collision/BroadPhaseCollision/b3DynamicBvhBroadphase.h>
#include <Bullet3Collision/NarrowPhaseCollision/shared/b3RigidBodyData.h>
#include <Bullet3Common/b3Logging.h>
#include <Bullet3OpenCL/BroadphaseCollision/b3GpuSapBroadphase.h>
#include <Bullet3OpenCL/Initialize/b3OpenCLUtils.h>
#include <Bullet3OpenCL/RigidBody/b3GpuNarrowPhase.h>
#include <Bullet3OpenCL/RigidBody/b3GpuRigidBodyPipeline.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace
{

const int stacks_per_side = 4, stack_height = 5, steps = 180, exit_skipped = 77;
const float dt = 1.0f / 60;

struct Device {
    cl_context context;
    cl_device_id id;
    cl_command_queue queue;
};

/* Bullet3's defaults make room for 131,072 bodies. */
b3Config small_config()
{
    b3Config config;
    config.m_maxConvexBodies = config.m_maxConvexShapes = 1024;
    config.m_maxBroadphasePairs = config.m_maxContactCapacity = 16 * 1024;
    config.m_compoundPairCapacity = config.m_maxTriConvexPairCapacity = 1024;
    return config;
}

class World
{
public:
    explicit World(const Device &d)
        : m_narrow(d.context, d.id, d.queue, m_config),
          m_broad(d.context, d.id, d.queue, b3GpuSapBroadphase::B3_GPU_SAP_KERNEL_ORIGINAL),
          m_tree(m_config.m_maxConvexBodies),
          m_pipeline(d.context, d.id, d.queue, &m_narrow, &m_broad, &m_tree, m_config)
    {
        add_body(add_box(40, 1, 40), 0, 0, -0.5f, 0, 0);
        const int cube = add_box(1, 1, 1);
        for (int x = 0; x < stacks_per_side; x++)
            for (int z = 0; z < stacks_per_side; z++)
                for (int level = 0; level < stack_height; level++)
                    add_body(cube, 1, 3.0f * x, 0.55f + 1.05f * level, 3.0f * z,
                             0.2f * (level + x));
        m_narrow.writeAllBodiesToGpu();
        m_broad.writeAabbsToGpu();
        m_pipeline.writeAllInstancesToGpu();
    }

    /* This takes the place of b3GpuRigidBodyPipeline::stepSimulation. */
    b3solver_status step(b3solver *solver)
    {
        m_pipeline.setupGpuAabbsFull();
        m_broad.calculateOverlappingPairs(m_config.m_maxBroadphasePairs);
        m_narrow.computeContacts(m_broad.getOverlappingPairBuffer(), m_broad.getNumOverlap(),
                                 m_broad.getAabbBufferWS(), m_narrow.getNumRigidBodies());
        const b3solver_status status = b3solver_solve_contacts_bullet3(
            solver, nullptr, m_narrow.getNumRigidBodies(), m_narrow.getBodiesGpu(),
            m_narrow.getBodyInertiasGpu(), m_narrow.getNumContactsGpu(), m_narrow.getContactsGpu(),
            m_narrow.getStatic0Index());
        m_pipeline.integrate(dt);
        return status;
    }

    /* How far any cube is from its height in a perfect stack, m. */
    float height_error()
    {
        m_narrow.readbackAllBodiesToCpu();
        float worst = 0;
        for (int i = 1; i < m_narrow.getNumRigidBodies(); i++) {
            const float error =
                m_narrow.getBodiesCpu()[i].m_pos.y - ((i - 1) % stack_height + 0.5f);
            worst = std::isfinite(error) ? std::max(worst, std::fabs(error)) : INFINITY;
        }
        return worst;
    }

    int contact_count() const
    {
        return m_narrow.getNumContactsGpu();
    }

private:
    int add_box(float x, float y, float z)
    {
        std::vector<float> corners;
        for (int i = 0; i < 8; i++)
            corners.insert(corners.end(),
                           {i & 1 ? 1.f : -1.f, i & 2 ? 1.f : -1.f, i & 4 ? 1.f : -1.f});
        const float half[4] = {x / 2, y / 2, z / 2, 1};
        return m_narrow.registerConvexHullShape(corners.data(), 3 * sizeof(float), 8, half);
    }

    void add_body(int shape, float mass, float x, float y, float z, float yaw)
    {
        const float position[4] = {x, y, z, 0};
        const float orientation[4] = {0, std::sin(yaw / 2), 0, std::cos(yaw / 2)};
        m_pipeline.registerPhysicsInstance(mass, position, orientation, shape, 0, false);
    }

    b3Config m_config = small_config();
    b3GpuNarrowPhase m_narrow;
    b3GpuSapBroadphase m_broad;
    b3DynamicBvhBroadphase m_tree;
    b3GpuRigidBodyPipeline m_pipeline;
};

void check(const b3solver *solver, b3solver_status status)
{
    if (status != B3SOLVER_OK) {
        std::fprintf(stderr, "%s\n", b3solver_last_error(solver));
        std::exit(EXIT_FAILURE);
    }
}

float settle(World &world, b3solver *solver, bool cached)
{
    check(solver, b3solver_enable_bullet3_cache(solver, cached));
    for (int step = 0; step < steps; step++)
        check(solver, world.step(solver));
    check(solver, b3solver_wait(solver, nullptr));
    const float error = world.height_error();
    std::printf("%s the cache: %d manifolds, cubes within %.1f mm of their heights\n",
                cached ? "with" : "without", world.contact_count(), error * 1e3);
    return error;
}

void start_bullet3()
{
    b3SetCustomPrintfFunc([](const char *) {});
    b3SetCustomWarningMessageFunc([](const char *) {});
    b3OpenCLUtils::setCachePath("/dev/null/"); /* or it makes a folder in the working directory */
    b3OpenCLUtils::getNumPlatforms();          /* loads its OpenCL entry points */
}

int run(b3solver *solver)
{
    b3solver_device_info info = B3SOLVER_DEVICE_INFO_INIT;
    check(solver, b3solver_get_device(solver, &info));
    if (info.type == B3SOLVER_DEVICE_HOST) {
        std::puts(
            "Skipped: Bullet3's kernels need an OpenCL device, and this is the host back end.");
        return exit_skipped;
    }
    std::printf("%s\n", info.name);

    /* A program that already has a queue for Bullet3 calls b3solver_create_on_queue instead. */
    Device device = {nullptr, info.id, b3solver_get_queue(solver)};
    clGetCommandQueueInfo(device.queue, CL_QUEUE_CONTEXT, sizeof device.context, &device.context,
                          nullptr);
    start_bullet3();
    World world(device);
    const float cached_error = settle(world, solver, true);
    const float cold_error = settle(world, solver, false);
    /* Each contact may rest as deep as the slop of 5 mm. */
    const bool standing = cached_error < 0.006f * stack_height && cold_error < 0.25f;
    return standing && cached_error < cold_error ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace

int main()
{
    char error[512] = "";
    b3solver_options options = B3SOLVER_OPTIONS_INIT;
    options.error = error;
    options.error_size = sizeof error;
    b3solver *solver = nullptr;
    if (b3solver_create(&options, &solver) != B3SOLVER_OK) {
        std::fprintf(stderr, "%s\n", error);
        return EXIT_FAILURE;
    }
    const int status = run(solver);
    b3solver_destroy(solver);
    return status;
}
