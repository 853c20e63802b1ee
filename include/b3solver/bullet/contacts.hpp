/* Part of <b3solver/bullet.hpp>, and not for use on its own: Bullet's manifolds to the solver's
 * contacts, and impulses back.
 *
 * Each point of a Bullet manifold has its own normal and material, while the points of a contact
 * share theirs. So a manifold is cut into patches of like points, a contact each. Most have one.
 * Manifold i's first patch is contact i, and further patches follow all the first ones. */
#ifndef B3SOLVER_BULLET_CONTACTS_HPP
#define B3SOLVER_BULLET_CONTACTS_HPP

#include <b3solver/bullet/bodies.hpp>
#include <b3solver/bullet/corners.hpp>
#include <b3solver/bullet/materials.hpp>
#include <b3solver/bullet/warm_start.hpp>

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
        m_offered.clear();
        m_entries.clear();
    }

    void offer(btPersistentManifold *const *manifolds, int count, btDispatcher *dispatcher)
    {
        m_offered.insert(m_offered.end(), manifolds, manifolds + count);
        m_dispatcher = dispatcher;
    }

    /* With islands not split, Bullet offers every manifold, so its filters are applied here. */
    void select(Bodies &bodies)
    {
        const size_t count = m_offered.size(), ahead = 2 * prefetch_distance;
        for (size_t i = 0; i < count; i++) {
            if (i + 2 * ahead < count) {
                prefetch_header(*m_offered[i + 2 * ahead]);
                ObjectFlags::prefetch_of(*m_offered[i + ahead]->getBody0());
                ObjectFlags::prefetch_of(*m_offered[i + ahead]->getBody1());
            }
            btPersistentManifold &manifold = *m_offered[i];
            if (manifold.getNumContacts() == 0) {
                WarmStartPool::forget(manifold);
                continue;
            }
            const btCollisionObject &a = *manifold.getBody0(), &b = *manifold.getBody1();
            if (a.hasContactResponse() && b.hasContactResponse() && (is_awake(a) || is_awake(b)))
                m_entries.push_back({&manifold,
                                     bodies.link(a),
                                     bodies.link(b),
                                     m_pool.place(manifold),
                                     0,
                                     {},
                                     0,
                                     a.hasAnisotropicFriction() || b.hasAnisotropicFriction()});
        }
    }

    b3solver_status pack(b3solver *solver, Workers &workers, const Bodies &bodies,
                         const btContactSolverInfo &info, b3solver_problem &problem);

    void write_back(Workers &workers)
    {
        for_each(workers, [this](size_t i) { write_manifold(i); });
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
    struct Entry {
        btPersistentManifold *manifold;
        BodyKey a, b;
        uint32_t place;                       /* in the pool */
        uint32_t second_contact;              /* where the patches after the first begin */
        uint8_t patches[MANIFOLD_CACHE_SIZE]; /* a bit for each point in the patch */
        uint8_t patch_count;                  /* at least 1, which may be empty */
        bool has_grain;
    };

    static void prefetch_header(const btPersistentManifold &manifold)
    {
        const size_t bytes = sizeof manifold - MANIFOLD_CACHE_SIZE * sizeof(btManifoldPoint);
        prefetch(reinterpret_cast<const char *>(&manifold + 1) - bytes, bytes);
    }

    template <typename Job> void for_each(Workers &workers, const Job &job)
    {
        workers.run(m_entries.size(), [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; i++) {
                if (i + prefetch_distance < end)
                    prefetch_entry(m_entries[i + prefetch_distance]);
                job(i);
            }
        });
    }

    void prefetch_entry(const Entry &entry)
    {
        prefetch(entry.manifold, sizeof(btPersistentManifold));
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
    void write_manifold(size_t i);
    void write_patch(btPersistentManifold &manifold, unsigned points, size_t contact);

    std::vector<btPersistentManifold *> m_offered;
    std::vector<Entry> m_entries;
    std::vector<uint32_t> m_cut; /* the entries with several patches */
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
    for_each(workers, [&](size_t i) {
        restore_corners(*m_entries[i].manifold, m_entries[i].b < 0);
        m_pool.footprint(m_entries[i].place).keep(*m_entries[i].manifold);
        cut_into_patches(m_entries[i]);
        pack_patch(i, 0, bodies, info.m_linearSlop);
    });

    m_cut.clear();
    for (size_t i = 0; i < m_entries.size(); i++) {
        if (m_entries[i].patch_count == 1)
            continue;
        m_cut.push_back(static_cast<uint32_t>(i));
        m_entries[i].second_contact = static_cast<uint32_t>(count);
        count += m_entries[i].patch_count - 1u;
    }
    status = reserve(solver, count);
    if (status != B3SOLVER_OK)
        return status;
    workers.run(m_cut.size(), [&](size_t begin, size_t end) {
        for (size_t k = begin; k < end; k++) {
            if (k + prefetch_distance < end)
                prefetch_entry(m_entries[m_cut[k + prefetch_distance]]);
            for (unsigned patch = 1; patch < m_entries[m_cut[k]].patch_count; patch++)
                pack_patch(m_cut[k], patch, bodies, info.m_linearSlop);
        }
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
    const btVector3 centre_a = bodies.centre(entry.a < 0 ? contact.body_b : contact.body_a);
    const btVector3 centre_b = bodies.centre(entry.b < 0 ? contact.body_a : contact.body_b);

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
    for (int k = 0; k < manifold.getNumContacts(); k++) {
        btManifoldPoint &point = manifold.getContactPoint(k);
        if (solved >> k & 1) {
            moment += local_position(point, entry.a < 0) * point.m_prevRHS;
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
