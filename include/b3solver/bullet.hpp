/* b3solver as the constraint solver of a Bullet 2 world. Header-only C++11; link b3solver and
 * Bullet.
 *
 *     b3solver::BulletSolver solver;
 *     btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
 *
 * The adapter prints nothing and throws nothing of its own: look at getStatus(), or set an error
 * callback. Like a b3solver, it serves one thread at a time. A world does not own it, and may be
 * destroyed before or after it, but must not step once it is gone. The namespace b3solver_bullet
 * and the headers under b3solver/bullet/ are its private parts, and may change in any release. */
#ifndef B3SOLVER_BULLET_HPP
#define B3SOLVER_BULLET_HPP

#include <b3solver/b3solver.h>
#include <b3solver/bullet/contacts.hpp>
#include <b3solver/bullet/joints.hpp>

#include <BulletDynamics/ConstraintSolver/btConstraintSolver.h>

#include <chrono>
#include <string>

/* The C API's handle has this name, so a namespace cannot. The handle stays opaque: this struct is
 * only a scope, and no object of it is ever made. */
struct b3solver {
    class BulletSolver;

    b3solver() = delete;
    b3solver(const b3solver &) = delete;
    ~b3solver() = delete;
};

class b3solver::BulletSolver : public btConstraintSolver
{
public:
    /* A failure, and the objects of the first record that was left out, if that was the cause. They
     * are null where they do not apply, and last as long as the caller keeps those objects. */
    struct Error {
        b3solver_status status = B3SOLVER_OK;
        std::string message;
        const btCollisionObject *objectA = nullptr;
        const btCollisionObject *objectB = nullptr;
        const btTypedConstraint *constraint = nullptr;
    };

    /* Called from within stepSimulation, so it must not change the world. */
    typedef void (*ErrorCallback)(void *user, const Error &error);

    /* The latest step: what went to the solver, and where the time went. */
    struct Statistics {
        uint32_t bodies = 0, contacts = 0, joints = 0, rows = 0;
        uint32_t substeps = 0, cappedIslands = 0; /* as in b3solver_report */
        double packSeconds = 0;                   /* reading Bullet's objects */
        double solveSeconds = 0;                  /* b3solver_solve_contacts, transfers included */
        double writeSeconds = 0;                  /* writing to Bullet's objects */
    };

    /* On the default device, or the one that B3SOLVER_DEVICE names. */
    BulletSolver() : BulletSolver(static_cast<const char *>(nullptr)) {}

    /* `device` is as in b3solver_options: "gpu", "cpu", "host", an index or a part of a name. */
    explicit BulletSolver(const char *device)
    {
        b3solver_options options = B3SOLVER_OPTIONS_INIT;
        options.device = device;
        create(options, nullptr);
    }

    /* With every option, and on the caller's queue if one is given. */
    explicit BulletSolver(const b3solver_options &options, cl_command_queue queue = nullptr)
    {
        create(options, queue);
    }

    ~BulletSolver() override
    {
        b3solver_destroy(m_solver);
    }

    BulletSolver(const BulletSolver &) = delete;
    BulletSolver &operator=(const BulletSolver &) = delete;

    /* May be changed between steps. Three fields are not used, as Bullet has its own: `dt`,
     * `gravity`, and `bounce_threshold`, which is m_restitutionVelocityThreshold. */
    b3solver_params &getParams()
    {
        return m_params;
    }

    const b3solver_params &getParams() const
    {
        return m_params;
    }

    /* Threads that copy to and from Bullet's objects, the caller's included. 0, the default, is one
     * a core, up to 16. They start when a world first has thousands of contacts, and results do not
     * depend on them. Define B3SOLVER_BULLET_NO_THREADS to compile them out. */
    void setThreadCount(unsigned count)
    {
        m_workers.setCount(count);
    }

    unsigned getThreadCount() const
    {
        return m_workers.count();
    }

    /* The first failure since construction or clearError(), or B3SOLVER_OK.
     *
     * B3SOLVER_ERROR_BAD_RECORDS means that the step was solved without some objects. After any
     * other, the step was not solved, and the bodies keep their poses and velocities. */
    b3solver_status getStatus() const
    {
        return m_error.status;
    }

    const Error &getError() const
    {
        return m_error;
    }

    void clearError()
    {
        m_error = Error();
    }

    /* Reports the failure of every step. If the constructor failed, every step fails with it. */
    void setErrorCallback(ErrorCallback callback, void *user = nullptr)
    {
        m_callback = callback;
        m_callback_user = user;
    }

    const Statistics &getStatistics() const
    {
        return m_statistics;
    }

    /* For the rest of the C API: device, report, tracing, capture. Null if the constructor failed.
     * The adapter owns it. */
    b3solver *getHandle() const
    {
        return m_solver;
    }

    /* ---- btConstraintSolver: Bullet calls these ---- */

    void prepareSolve(int object_count, int /* manifold_count */) override
    {
        m_statistics = Statistics();
        const Stopwatch watch(m_statistics.packSeconds);
        m_bodies.begin(object_count);
        m_contacts.begin();
        m_joints.begin();
        m_gathering = true;
    }

    /* Only gathers, unless it is called with no prepareSolve before it. */
    btScalar solveGroup(btCollisionObject **objects, int object_count,
                        btPersistentManifold **manifolds, int manifold_count,
                        btTypedConstraint **constraints, int constraint_count,
                        const btContactSolverInfo &info, btIDebugDraw *drawer,
                        btDispatcher *dispatcher) override
    {
        const bool alone = !m_gathering;
        if (alone)
            prepareSolve(0, manifold_count);
        {
            const Stopwatch watch(m_statistics.packSeconds);
            m_bodies.offer(objects, object_count);
            m_contacts.offer(manifolds, manifold_count, dispatcher);
            m_joints.gather(constraints, constraint_count, m_bodies);
        }
        if (alone)
            allSolved(info, drawer);
        return 0;
    }

    void allSolved(const btContactSolverInfo &info, btIDebugDraw * /* drawer */) override
    {
        const bool gathered = m_gathering;
        m_gathering = false;
        if (!gathered || info.m_timeStep == 0)
            return;
        const Error error = m_solver ? step(info) : m_create_error;
        if (error.status == B3SOLVER_OK)
            return;
        if (error.status != B3SOLVER_ERROR_BAD_RECORDS)
            m_bodies.hold(info.m_timeStep);
        if (m_error.status == B3SOLVER_OK)
            m_error = error;
        if (m_callback)
            m_callback(m_callback_user, error);
    }

    /* Forgets the warm start, but for the normal forces, which are in Bullet's contact points. */
    void reset() override
    {
        m_contacts.forget();
        m_joints.forget();
    }

    /* None of Bullet's types, since callers cast a solver by its type. */
    btConstraintSolverType getSolverType() const override
    {
        return static_cast<btConstraintSolverType>(0);
    }

private:
    /* Adds the time for which it lives to a total. */
    class Stopwatch
    {
    public:
        explicit Stopwatch(double &seconds) : m_seconds(seconds), m_start(Clock::now()) {}

        ~Stopwatch()
        {
            m_seconds += std::chrono::duration<double>(Clock::now() - m_start).count();
        }

    private:
        typedef std::chrono::steady_clock Clock;
        double &m_seconds;
        Clock::time_point m_start;
    };

    void create(b3solver_options options, cl_command_queue queue)
    {
        std::vector<char> text(4096);
        if (!options.error || options.error_size == 0) {
            options.error = text.data();
            options.error_size = text.size();
        }
        m_create_error.status = queue ? b3solver_create_on_queue(queue, &options, &m_solver)
                                      : b3solver_create(&options, &m_solver);
        if (m_create_error.status != B3SOLVER_OK)
            m_create_error.message = options.error;
        m_error = m_create_error;
    }

    Error step(const btContactSolverInfo &info)
    {
        b3solver_problem problem = B3SOLVER_PROBLEM_INIT;
        b3solver_params params = m_params;
        b3solver_status status = pack(info, params, problem);
        if (status == B3SOLVER_OK && problem.body_count > 0)
            status = solve(info, params, problem);
        Error error = describe(status);
        if (status == B3SOLVER_OK || status == B3SOLVER_ERROR_BAD_RECORDS)
            write_back(info);
        return error;
    }

    b3solver_status pack(const btContactSolverInfo &info, b3solver_params &params,
                         b3solver_problem &problem)
    {
        const Stopwatch watch(m_statistics.packSeconds);
        m_contacts.select(m_workers, m_bodies);
        b3solver_status status = m_bodies.pack(m_solver, m_workers, info, problem);
        if (status == B3SOLVER_OK)
            status = m_contacts.pack(m_solver, m_workers, m_bodies, info, problem);
        if (status == B3SOLVER_OK)
            status = m_joints.pack(m_solver, m_bodies, info, params, problem);
        m_statistics.bodies = problem.body_count;
        m_statistics.contacts = problem.contact_count;
        m_statistics.joints = problem.joint_count + problem.typed_joint_count;
        m_statistics.rows = problem.row_count;
        return status;
    }

    b3solver_status solve(const btContactSolverInfo &info, b3solver_params params,
                          const b3solver_problem &problem)
    {
        const Stopwatch watch(m_statistics.solveSeconds);
        params.dt = static_cast<float>(info.m_timeStep);
        params.gravity[0] = params.gravity[1] = params.gravity[2] = 0;
        params.bounce_threshold = static_cast<float>(
            btClamped(info.m_restitutionVelocityThreshold, btScalar(0), btScalar(1e18)));
        const b3solver_status status = b3solver_solve_contacts(m_solver, &params, &problem);
        b3solver_report report = B3SOLVER_REPORT_INIT;
        if (status == B3SOLVER_OK || status == B3SOLVER_ERROR_BAD_RECORDS)
            b3solver_wait(m_solver, &report);
        m_statistics.substeps = report.substeps;
        m_statistics.cappedIslands = report.capped_islands;
        return status;
    }

    void write_back(const btContactSolverInfo &info)
    {
        const Stopwatch watch(m_statistics.writeSeconds);
        m_contacts.write_back(m_workers);
        m_joints.write_back(info.m_timeStep);
        m_bodies.write_back(m_workers, info);
    }

    Error describe(b3solver_status status) const
    {
        Error error;
        error.status = status;
        if (status != B3SOLVER_OK)
            error.message = b3solver_last_error(m_solver);
        if (status == B3SOLVER_ERROR_BAD_RECORDS)
            blame(error);
        return error;
    }

    /* The solver's message counts its own records, which mean nothing to the caller. */
    void blame(Error &error) const
    {
        b3solver_report report = B3SOLVER_REPORT_INIT;
        b3solver_wait(m_solver, &report);
        if (report.first_bad_kind == B3SOLVER_RECORD_BODY) {
            error.objectA = m_bodies.body(report.first_bad_index);
        } else if (report.first_bad_kind == B3SOLVER_RECORD_CONTACT) {
            if (const btPersistentManifold *manifold =
                    m_contacts.manifold(report.first_bad_index)) {
                error.objectA = manifold->getBody0();
                error.objectB = manifold->getBody1();
            }
        } else {
            error.constraint = report.first_bad_kind == B3SOLVER_RECORD_JOINT
                                   ? m_joints.constraint(report.first_bad_index)
                                   : m_joints.typed_constraint(report.first_bad_index);
            if (error.constraint) {
                error.objectA = &error.constraint->getRigidBodyA();
                error.objectB = &error.constraint->getRigidBodyB();
            }
        }
        if (!error.objectA)
            return;
        error.message += " (Bullet's object " + std::to_string(error.objectA->getWorldArrayIndex());
        if (error.objectB)
            error.message += " with " + std::to_string(error.objectB->getWorldArrayIndex());
        error.message += ")";
    }

    b3solver *m_solver = nullptr;
    b3solver_params m_params = B3SOLVER_PARAMS_INIT;
    Error m_create_error, m_error;
    ErrorCallback m_callback = nullptr;
    void *m_callback_user = nullptr;
    Statistics m_statistics;
    bool m_gathering = false;
    b3solver_bullet::Workers m_workers;
    b3solver_bullet::Bodies m_bodies;
    b3solver_bullet::Contacts m_contacts;
    b3solver_bullet::Joints m_joints;
};

#endif
