/* Part of <b3solver/bullet.hpp>, and not for use on its own: keeps a world steady when its time
 * step varies.
 *
 * The solver's default stiffness follows the step, so a sudden short step meets the usual overlaps
 * with far stiffer springs. It also removes leftover speeds in very little time. Either gives huge
 * forces, which as the warm start of the next long step would throw the bodies apart. */
#ifndef B3SOLVER_BULLET_PACE_HPP
#define B3SOLVER_BULLET_PACE_HPP

#include <b3solver/b3solver.h>

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

namespace b3solver_bullet
{

class Pace
{
public:
    /* The usual step is the upper quartile of the recent ones, which neither a hitch nor a run of
     * short steps between long ones moves. */
    void begin(float dt)
    {
        std::rotate(m_recent.begin(), m_recent.end() - 1, m_recent.end());
        m_recent[0] = dt > 0 ? dt : 0;
        Steps sorted = m_recent;
        std::sort(sorted.begin(), sorted.end(), std::greater<float>());
        const size_t unused = static_cast<size_t>(std::count(sorted.begin(), sorted.end(), 0.0f));
        m_usual = std::max(dt, sorted[(sorted.size() - unused) / 4]);
    }

    /* The usual step, or this one if it is longer. */
    float usual() const
    {
        return m_usual;
    }

    /* A short step takes the default stiffnesses of a usual one. */
    b3solver_status solve(b3solver *solver, b3solver_params params, const b3solver_problem &problem)
    {
        if (!(params.dt < m_usual))
            return b3solver_solve_contacts(solver, &params, &problem);
        const float substep_rate = static_cast<float>(params.substeps) / m_usual;
        if (params.substeps > 1 && params.contact_hertz == 0)
            params.contact_hertz = substep_rate / 6;
        if (params.substeps > 1 && params.joint_hertz == 0)
            params.joint_hertz = substep_rate / 4;
        m_contacts.assign(problem.warm_starts,
                          problem.warm_starts + (problem.warm_starts ? problem.contact_count : 0));

        const b3solver_status status = b3solver_solve_contacts(solver, &params, &problem);
        if (status == B3SOLVER_OK)
            average_forces(problem, params.dt / m_usual);
        return status;
    }

    void forget()
    {
        m_recent.fill(0);
    }

private:
    typedef std::array<float, 16> Steps;

    static void mix(float *now, const float *before, size_t count, float share)
    {
        for (size_t i = 0; i < count; i++)
            now[i] = before[i] + share * (now[i] - before[i]);
    }

    /* The new forces count only for the share of a usual step for which they acted. */
    void average_forces(const b3solver_problem &problem, float share) const
    {
        for (size_t i = 0; i < m_contacts.size(); i++) {
            b3solver_warm_start &now = problem.warm_starts[i];
            mix(now.normal, m_contacts[i].normal, B3SOLVER_MAX_POINTS, share);
            mix(now.friction, m_contacts[i].friction, 3, share);
            mix(&now.twist, &m_contacts[i].twist, 1, share);
            mix(now.rolling, m_contacts[i].rolling, 3, share);
        }
    }

    Steps m_recent = {}; /* the latest first; 0 where there has been none */
    float m_usual = 0;
    std::vector<b3solver_warm_start> m_contacts; /* the warm starts that went in */
};

} // namespace b3solver_bullet

#endif
