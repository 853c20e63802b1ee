/* Part of <b3solver/bullet.hpp>, and not for use on its own: arrays that the device copies at full
 * speed, and moving vectors between them and Bullet. */
#ifndef B3SOLVER_BULLET_MEMORY_HPP
#define B3SOLVER_BULLET_MEMORY_HPP

#include <b3solver/b3solver.h>

#include <LinearMath/btVector3.h>

#include <atomic>
#include <cstddef>
#include <cstring>

namespace b3solver_bullet
{

inline btVector3 load(const float *from)
{
    return btVector3(from[0], from[1], from[2]);
}

inline void store(float *to, const btVector3 &v)
{
    to[0] = static_cast<float>(v.x());
    to[1] = static_cast<float>(v.y());
    to[2] = static_cast<float>(v.z());
}

/* Bullet's objects are large and scattered, so a loop over them spends its time waiting for memory
 * unless it asks this many objects ahead. */
const size_t prefetch_distance = 6;

inline void prefetch(const void *address, size_t bytes)
{
#if defined(__GNUC__)
    const size_t cache_line = 64;
    const char *first = static_cast<const char *>(address);
    for (size_t offset = 0; offset < bytes; offset += cache_line)
        __builtin_prefetch(first + offset);
    __builtin_prefetch(first + bytes - 1);
    __asm__ __volatile__(""); /* GCC drops calls to a function that only prefetches */
#else
    (void)address;
    (void)bytes;
#endif
}

/* Calls visit(i) from `begin` to `end`, and fetch(i) `distance` visits before each. */
template <typename Fetch, typename Visit>
void visit_ahead(size_t begin, size_t end, size_t distance, const Fetch &fetch, const Visit &visit)
{
    for (size_t i = begin; i < end && i < begin + distance; i++)
        fetch(i);
    for (size_t i = begin; i < end; i++) {
        if (i + distance < end)
            fetch(i + distance);
        visit(i);
    }
}

/* A growing array of records in staging memory, which its solver frees when it is destroyed. */
template <typename Record> class StagingArray
{
public:
    /* Makes room for `count` records, keeping the old ones and zeroing the new. If that fails it
     * sets `status`, and it does nothing once `status` is set, so one check covers a series. */
    void reserve(b3solver *solver, size_t count, b3solver_status &status)
    {
        if (count <= m_capacity || status != B3SOLVER_OK)
            return;
        const size_t capacity = count + count / 2;
        void *memory = nullptr;
        status = b3solver_alloc_staging(solver, capacity * sizeof(Record), &memory);
        if (status != B3SOLVER_OK)
            return;
        Record *old = m_records;
        m_records = static_cast<Record *>(memory);
        if (old)
            std::memcpy(m_records, old, m_capacity * sizeof(Record));
        std::memset(m_records + m_capacity, 0, (capacity - m_capacity) * sizeof(Record));
        m_capacity = capacity;
        status = b3solver_free_staging(solver, old);
    }

    Record *data() const
    {
        return m_records;
    }

    Record &operator[](size_t index) const
    {
        return m_records[index];
    }

private:
    Record *m_records = nullptr;
    size_t m_capacity = 0;
};

/* Records that are zero but for a few, and are passed only if any is used. */
template <typename Record> class OptionalArray
{
public:
    void clear()
    {
        if (m_is_used.exchange(false))
            std::memset(m_records.data(), 0, m_count * sizeof(Record));
    }

    void reserve(b3solver *solver, size_t count, b3solver_status &status)
    {
        m_records.reserve(solver, count, status);
        if (status == B3SOLVER_OK)
            m_count = count;
    }

    /* Threads may use different records at once. */
    Record &use(size_t index)
    {
        if (!m_is_used.load(std::memory_order_relaxed))
            m_is_used = true;
        return m_records[index];
    }

    const Record *data() const
    {
        return m_is_used ? m_records.data() : nullptr;
    }

private:
    StagingArray<Record> m_records;
    std::atomic<bool> m_is_used{false};
    size_t m_count = 0; /* records that may not be zero */
};

} // namespace b3solver_bullet

#endif
