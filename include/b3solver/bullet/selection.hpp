/* Part of <b3solver/bullet.hpp>, and not for use on its own: which of the manifolds that Bullet
 * offers take part in a step.
 *
 * Threads sift blocks of them. Sums over the blocks then say where each block's entries go, so the
 * order is Bullet's whatever the threads do, and no one thread visits every manifold. */
#ifndef B3SOLVER_BULLET_SELECTION_HPP
#define B3SOLVER_BULLET_SELECTION_HPP

#include <b3solver/bullet/bodies.hpp>
#include <b3solver/bullet/warm_start.hpp>

namespace b3solver_bullet
{

/* Derived only to learn where the protected fields lie that sifting reads. */
struct ObjectFlags : btCollisionObject {
    static void prefetch_of(const btCollisionObject &object)
    {
        prefetch(&(object.*&ObjectFlags::m_hasAnisotropicFriction), 1);
        prefetch(&(object.*&ObjectFlags::m_collisionFlags), 1);
        prefetch(&(object.*&ObjectFlags::m_internalType), 1);
    }
};

/* All that follows the points. */
inline void prefetch_header(const btPersistentManifold &manifold)
{
    const size_t bytes = sizeof manifold - MANIFOLD_CACHE_SIZE * sizeof(btManifoldPoint);
    prefetch(reinterpret_cast<const char *>(&manifold + 1) - bytes, bytes);
}

struct ManifoldEntry {
    btPersistentManifold *manifold;
    BodyKey a, b;
    uint32_t place;                       /* in the pool */
    uint32_t second_contact;              /* where the patches after the first begin */
    uint8_t patches[MANIFOLD_CACHE_SIZE]; /* a bit for each point in the patch */
    uint8_t patch_count;                  /* at least 1, which may be empty */
    uint8_t point_count;
    bool has_grain;
};

class Selection
{
public:
    void begin()
    {
        m_offered.clear();
    }

    void offer(btPersistentManifold *const *manifolds, int count)
    {
        m_offered.insert(m_offered.end(), manifolds, manifolds + count);
    }

    /* Links the chosen manifolds' bodies, and gives each manifold a place in the pool. */
    void choose(Workers &workers, Bodies &bodies, WarmStartPool &pool,
                std::vector<ManifoldEntry> &entries)
    {
        m_blocks.resize((m_offered.size() + block_items - 1) / block_items);
        m_sifted.resize(m_offered.size());
        for_each_block(workers, [&](size_t block) { sift(block, bodies, pool); });

        uint32_t count = 0, places = pool.size();
        for (Block &block : m_blocks) {
            block.first_entry = count;
            block.first_place = places;
            count += block.count;
            places += block.new_count;
        }
        entries.resize(count);
        pool.resize(places);
        for_each_block(workers, [&](size_t block) { gather(block, pool, entries); });

        if (bodies.settle_claims(workers))
            return;
        for (ManifoldEntry &entry : entries) {
            entry.a = bodies.link(*entry.manifold->getBody0());
            entry.b = bodies.link(*entry.manifold->getBody1());
        }
    }

private:
    struct Block {
        uint32_t count, new_count; /* of its entries, and of those that have no place yet */
        uint32_t first_entry, first_place;
    };

    template <typename Job> void for_each_block(Workers &workers, const Job &job)
    {
        workers.run(m_offered.size(), [&](size_t begin, size_t end) {
            for (; begin < end; begin += block_items)
                job(begin / block_items);
        });
    }

    /* Lists those that have points, and returns how many. Half may have none, in no order that a
     * branch could foresee. */
    size_t list_touching(size_t block, btPersistentManifold **touching)
    {
        const size_t begin = block * block_items;
        size_t count = 0;
        visit_ahead(
            begin, btMin(begin + block_items, m_offered.size()), 4 * prefetch_distance,
            [&](size_t i) { prefetch_header(*m_offered[i]); },
            [&](size_t i) {
                touching[count] = m_offered[i];
                count += m_offered[i]->getNumContacts() != 0;
                WarmStartPool::forget_if_empty(*m_offered[i]);
            });
        return count;
    }

    /* With islands not split, Bullet offers every manifold, so its filters are applied here. */
    void sift(size_t block, Bodies &bodies, const WarmStartPool &pool)
    {
        btPersistentManifold *touching[block_items];
        ManifoldEntry *sifted = &m_sifted[block * block_items];
        Block sums = {};
        const auto fetch = [&](size_t i) {
            ObjectFlags::prefetch_of(*touching[i]->getBody0());
            ObjectFlags::prefetch_of(*touching[i]->getBody1());
        };
        visit_ahead(0, list_touching(block, touching), 2 * prefetch_distance, fetch, [&](size_t i) {
            const btCollisionObject &a = *touching[i]->getBody0(), &b = *touching[i]->getBody1();
            if (!a.hasContactResponse() || !b.hasContactResponse() || !(is_awake(a) || is_awake(b)))
                return;
            ManifoldEntry &entry = sifted[sums.count++] = ManifoldEntry();
            entry.manifold = touching[i];
            entry.a = bodies.claim(a);
            entry.b = bodies.claim(b);
            entry.place = pool.find(*touching[i]);
            entry.point_count = static_cast<uint8_t>(touching[i]->getNumContacts());
            entry.has_grain = a.hasAnisotropicFriction() || b.hasAnisotropicFriction();
            sums.new_count += entry.place == no_place;
        });
        m_blocks[block] = sums;
    }

    void gather(size_t block, WarmStartPool &pool, std::vector<ManifoldEntry> &entries) const
    {
        const Block &sums = m_blocks[block];
        uint32_t place = sums.first_place;
        for (size_t i = 0; i < sums.count; i++) {
            ManifoldEntry &entry = entries[sums.first_entry + i] =
                m_sifted[block * block_items + i];
            if (entry.place == no_place) {
                entry.place = place++;
                pool.give(entry.place, *entry.manifold);
            }
        }
    }

    std::vector<btPersistentManifold *> m_offered;
    std::vector<Block> m_blocks;
    std::vector<ManifoldEntry> m_sifted; /* each block's, from the index of its first manifold */
};

} // namespace b3solver_bullet

#endif
