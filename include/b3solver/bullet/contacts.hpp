/* Part of <b3solver/bullet.hpp>, and not for use on its own: Bullet's manifolds to the solver's
 * contacts, and impulses back.
 *
 * Each point of a Bullet manifold has its own normal and material, while the points of a contact
 * share theirs. So a manifold is cut into patches of like points, a contact each. Most have one.
 * Manifold i's first patch is contact i, and further patches follow all the first ones. */
#ifndef B3SOLVER_BULLET_CONTACTS_HPP
#define B3SOLVER_BULLET_CONTACTS_HPP

#include <b3solver/bullet/corners.hpp>
#include <b3solver/bullet/materials.hpp>
#include <b3solver/bullet/selection.hpp>

namespace b3solver_bullet
{

inline bool share_a_patch(const btManifoldPoint &a, const btManifoldPoint &b)
{
    const btScalar least_cosine = btScalar(0.998); /* 3.6 degrees */
    return a.m_normalWorldOnB.dot(b.m_normalWorldOnB) > least_cosine && have_same_material(a, b);
}

/* Gives the point its part of a patch's friction, as gameplay code reads it from Bullet. */
inline void report_friction(btManifoldPoint &point, const btVector3 &direction, btScalar impulse)
{
    if (has_set_directions(point)) {
        point.m_appliedImpulseLateral1 = impulse * direction.dot(point.m_lateralFrictionDir1);
        point.m_appliedImpulseLateral2 = impulse * direction.dot(point.m_lateralFrictionDir2);
    } else {
        point.m_lateralFrictionDir1 = direction;
        point.m_appliedImpulseLateral1 = impulse;
        point.m_appliedImpulseLateral2 = 0;
    }
}

inline float sum_of_points(const float (&values)[B3SOLVER_MAX_POINTS])
{
    return values[0] + values[1] + values[2] + values[3];
}

class Contacts
{
public:
    void begin()
    {
        m_selection.begin();
    }

    void offer(btPersistentManifold *const *manifolds, int count, btDispatcher *dispatcher)
    {
        m_selection.offer(manifolds, count);
        m_dispatcher = dispatcher;
    }

    void select(Workers &workers, Bodies &bodies)
    {
        m_selection.choose(workers, bodies, m_pool, m_entries);
    }

    b3solver_status pack(b3solver *solver, Workers &workers, const Bodies &bodies,
                         const btContactSolverInfo &info, b3solver_problem &problem);

    void write_back(Workers &workers)
    {
        for_each(
            workers, m_entries.size(), [this](size_t i) { prefetch_results(m_entries[i]); },
            [this](size_t i) { write_manifold(i); });
        if (!m_entries.empty())
            m_pool.collect(m_dispatcher, m_entries.size());
    }

    /* The manifold behind a contact of the latest problem. */
    const btPersistentManifold *manifold(uint32_t contact) const
    {
        if (contact < m_entries.size())
            return m_entries[contact].manifold;
        for (const Entry &entry : m_entries)
            if (contact < entry.second_contact + entry.patch_count - 1)
                return entry.manifold;
        return nullptr;
    }

    void forget()
    {
        m_pool.clear();
    }

private:
    typedef ManifoldEntry Entry;

    /* Each point's local_position, kept so that writing back need not fetch it. */
    struct Positions {
        btScalar of[MANIFOLD_CACHE_SIZE][3];
    };

    void prefetch_entry(const Entry &entry)
    {
        prefetch(entry.manifold, entry.point_count * sizeof(btManifoldPoint));
        prefetch_header(*entry.manifold);
        prefetch(&m_pool[entry.place], sizeof(b3solver_warm_start));
    }

    /* Writing back touches a third of each point, and nothing else of the manifold. */
    void prefetch_results(const Entry &entry)
    {
        const btManifoldPoint *points = &entry.manifold->getContactPoint(0);
        for (const btManifoldPoint *point = points; point < points + entry.point_count; point++) {
            prefetch(&point->m_contactPointFlags, 1);
            prefetch(&point->m_lateralFrictionDir1[3], 1);
        }
        prefetch(&m_pool[entry.place], sizeof(b3solver_warm_start));
    }

    size_t contact_index(size_t i, unsigned patch) const
    {
        return patch == 0 ? i : m_entries[i].second_contact + patch - 1;
    }

    /* Orders a pair's contacts by child shape or triangle. All fixed objects are one body to the
     * solver, so their keys tell them apart. */
    static uint32_t child_index(BodyKey key, int shape)
    {
        return static_cast<uint32_t>(btMax(shape, 0)) + static_cast<uint32_t>(btMax(-key, 0));
    }

    static void cut_into_patches(Entry &entry);
    b3solver_status reserve(b3solver *solver, size_t count);
    void pack_patch(size_t i, unsigned patch, const Bodies &bodies, btScalar slop);
    void recall(const Entry &entry, unsigned patch, b3solver_warm_start &warm);
    void keep_positions(size_t i);
    void write_manifold(size_t i);
    void write_patch(btPersistentManifold &manifold, unsigned points, size_t contact);

    Selection m_selection;
    std::vector<Entry> m_entries;
    std::vector<uint8_t> m_is_cut;      /* by entry: whether it has several patches */
    std::vector<uint32_t> m_cut;        /* those that have */
    std::vector<Positions> m_positions; /* by entry */
    WarmStartPool m_pool;
    btDispatcher *m_dispatcher = nullptr;
    StagingArray<b3solver_contact> m_records;
    StagingArray<b3solver_warm_start> m_warm_starts;
    StagingArray<b3solver_impulse> m_impulses;
    OptionalArray<b3solver_surface> m_surfaces;
    OptionalArray<b3solver_material> m_materials;
};

inline void Contacts::cut_into_patches(Entry &entry)
{
    const btPersistentManifold &manifold = *entry.manifold;
    const btManifoldPoint *leaders[MANIFOLD_CACHE_SIZE];
    unsigned count = 0;
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        const btManifoldPoint &point = manifold.getContactPoint(i);
        if (point.getDistance() > manifold.getContactProcessingThreshold())
            continue;
        unsigned patch = 0;
        while (patch < count && !share_a_patch(*leaders[patch], point))
            patch++;
        if (patch == count)
            leaders[count++] = &point;
        entry.patches[patch] = static_cast<uint8_t>(entry.patches[patch] | 1u << i);
    }
    entry.patch_count = static_cast<uint8_t>(btMax(count, 1u));
}

inline b3solver_status Contacts::reserve(b3solver *solver, size_t count)
{
    b3solver_status status = B3SOLVER_OK;
    m_records.reserve(solver, count, status);
    m_warm_starts.reserve(solver, count, status);
    m_impulses.reserve(solver, count, status);
    m_surfaces.reserve(solver, count, status);
    m_materials.reserve(solver, count, status);
    return status;
}

inline b3solver_status Contacts::pack(b3solver *solver, Workers &workers, const Bodies &bodies,
                                      const btContactSolverInfo &info, b3solver_problem &problem)
{
    m_surfaces.clear();
    m_materials.clear();
    size_t count = m_entries.size();
    b3solver_status status = reserve(solver, count);
    if (status != B3SOLVER_OK)
        return status;
    m_is_cut.resize(count);
    m_positions.resize(count);
    const auto fetch = [&](size_t i) {
        prefetch_entry(m_entries[i]);
        bodies.prefetch_key(m_entries[i].a);
        bodies.prefetch_key(m_entries[i].b);
    };
    for_each(workers, count, fetch, [&](size_t i) {
        restore_corners(*m_entries[i].manifold, m_entries[i].b < 0);
        m_pool.footprint(m_entries[i].place).keep(*m_entries[i].manifold);
        cut_into_patches(m_entries[i]);
        keep_positions(i);
        m_is_cut[i] = m_entries[i].patch_count > 1;
        pack_patch(i, 0, bodies, info.m_linearSlop);
    });

    m_cut.clear();
    for (auto at = m_is_cut.begin(); (at = std::find(at, m_is_cut.end(), 1)) != m_is_cut.end();
         ++at) {
        const size_t i = static_cast<size_t>(at - m_is_cut.begin());
        m_cut.push_back(static_cast<uint32_t>(i));
        m_entries[i].second_contact = static_cast<uint32_t>(count);
        count += m_entries[i].patch_count - 1u;
    }
    status = reserve(solver, count);
    if (status != B3SOLVER_OK)
        return status;
    const auto fetch_cut = [&](size_t k) { fetch(m_cut[k]); };
    for_each(workers, m_cut.size(), fetch_cut, [&](size_t k) {
        for (unsigned patch = 1; patch < m_entries[m_cut[k]].patch_count; patch++)
            pack_patch(m_cut[k], patch, bodies, info.m_linearSlop);
    });

    problem.contact_count = static_cast<uint32_t>(count);
    problem.contacts = m_records.data();
    problem.surfaces = m_surfaces.data();
    problem.materials = m_materials.data();
    if (info.m_solverMode & SOLVER_USE_WARMSTARTING)
        problem.warm_starts = m_warm_starts.data();
    else if (count)
        std::memset(m_warm_starts.data(), 0, count * sizeof(b3solver_warm_start));
    problem.impulses = m_impulses.data();
    return B3SOLVER_OK;
}

inline void Contacts::pack_patch(size_t i, unsigned patch, const Bodies &bodies, btScalar slop)
{
    const Entry &entry = m_entries[i];
    const size_t index = contact_index(i, patch);
    b3solver_contact &contact = m_records[index];
    contact.body_a = bodies.index(entry.a);
    contact.body_b = bodies.index(entry.b);
    /* A fixed body's anchor has no effect, so the other body's centre serves. */
    const btVector3 centre_a = bodies.centre(entry.a < 0 ? entry.b : entry.a);
    const btVector3 centre_b = bodies.centre(entry.b < 0 ? entry.a : entry.b);

    const btManifoldPoint *last = &entry.manifold->getContactPoint(0);
    btVector3 normals(0, 0, 0);
    uint32_t count = 0;
    for (int k = 0; entry.patches[patch] >> k; k++) {
        if (!(entry.patches[patch] >> k & 1))
            continue;
        last = &entry.manifold->getContactPoint(k);
        b3solver_point &point = contact.points[count++];
        store(point.anchor_a, last->m_positionWorldOnA - centre_a);
        store(point.anchor_b, last->m_positionWorldOnB - centre_b);
        point.separation = static_cast<float>(last->getDistance() + slop);
        normals += last->m_normalWorldOnB;
    }
    contact.point_count = count;
    contact.child_a = child_index(entry.a, last->m_index0);
    contact.child_b = child_index(entry.b, last->m_index1);
    store(contact.normal, count > 1 ? normals.normalized() : last->m_normalWorldOnB);
    contact.friction = static_cast<float>(btMax(btScalar(0), last->m_combinedFriction));
    contact.restitution =
        btClamped(static_cast<float>(restitution_of(*entry.manifold, *last)), 0.0f, 1.0f);
    if (has_surface(*last))
        m_surfaces.use(index) = surface_record(*last);
    if (is_soft(*last))
        soften(m_materials.use(index), *last);
    if (entry.has_grain)
        add_grain(contact, m_materials.use(index), *entry.manifold);
    recall(entry, patch, m_warm_starts[index]);
}

/* Patches come and go, so they share the manifold's friction in proportion to their loads, and the
 * solver's own state goes with the one that has most of the load. */
inline void Contacts::recall(const Entry &entry, unsigned patch, b3solver_warm_start &warm)
{
    const b3solver_warm_start &kept = m_pool[entry.place];
    float forces[MANIFOLD_CACHE_SIZE];
    const float whole = recall_forces(*entry.manifold, kept, entry.a < 0, forces);
    warm = b3solver_warm_start();
    float load = 0;
    for (int k = 0, count = 0; k < entry.manifold->getNumContacts(); k++) {
        if (entry.patches[patch] >> k & 1) {
            warm.normal[count++] = forces[k];
            load += forces[k];
        }
    }
    const float share = entry.patch_count > 1 && load < whole ? load / whole : 1;
    add_friction(warm, kept, share);
    if (share >= 0.5f)
        std::memcpy(warm.internal, kept.internal, sizeof warm.internal);
}

inline void Contacts::keep_positions(size_t i)
{
    Entry &entry = m_entries[i];
    entry.point_count = static_cast<uint8_t>(entry.manifold->getNumContacts());
    for (int k = 0; k < entry.point_count; k++) {
        const btVector3 &position = local_position(entry.manifold->getContactPoint(k), entry.a < 0);
        std::memcpy(m_positions[i].of[k], position.m_floats, sizeof m_positions[i].of[k]);
    }
}

inline void Contacts::write_manifold(size_t i)
{
    const Entry &entry = m_entries[i];
    btPersistentManifold &manifold = *entry.manifold;
    b3solver_warm_start kept = {};
    float most_load = -1;
    unsigned solved = 0;
    for (unsigned patch = 0; patch < entry.patch_count; patch++) {
        const size_t contact = contact_index(i, patch);
        write_patch(manifold, entry.patches[patch], contact);
        const b3solver_warm_start &warm = m_warm_starts[contact];
        const float load = sum_of_points(warm.normal);
        add_friction(kept, warm, 1);
        kept.normal[0] += load;
        if (load > most_load)
            std::memcpy(kept.internal, warm.internal, sizeof kept.internal);
        most_load = btMax(most_load, load);
        solved |= entry.patches[patch];
    }
    btVector3 moment(0, 0, 0);
    for (int k = 0; k < entry.point_count; k++) {
        btManifoldPoint &point = manifold.getContactPoint(k);
        if (solved >> k & 1) {
            const btScalar *position = m_positions[i].of[k];
            moment += btVector3(position[0], position[1], position[2]) * point.m_prevRHS;
        } else {
            keep_force(point, 0);
            point.m_appliedImpulse = 0;
            report_friction(point, btVector3(0, 0, 0), 0);
        }
    }
    store(kept.normal + 1, moment);
    m_pool[entry.place] = kept;
}

inline void Contacts::write_patch(btPersistentManifold &manifold, unsigned points, size_t contact)
{
    const b3solver_impulse &impulse = m_impulses[contact];
    const float whole = sum_of_points(impulse.normal);
    const btVector3 friction = load(impulse.friction);
    const btScalar length = friction.length();
    const btVector3 direction = length > 0 ? friction / length : friction;
    const btScalar friction_per_normal = whole > 0 ? length / whole : 0;
    for (int k = 0, count = 0; points >> k; k++) {
        if (!(points >> k & 1))
            continue;
        btManifoldPoint &point = manifold.getContactPoint(k);
        keep_force(point, m_warm_starts[contact].normal[count]);
        point.m_appliedImpulse = impulse.normal[count++];
        report_friction(point, direction, friction_per_normal * point.m_appliedImpulse);
    }
}

} // namespace b3solver_bullet

#endif
