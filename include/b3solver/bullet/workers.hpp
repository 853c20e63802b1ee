/* Part of <b3solver/bullet.hpp>, and not for use on its own: threads that share out the copying
 * between Bullet's objects and the solver's arrays. One core cannot read a large world's manifolds
 * as fast as a GPU solves them. */
#ifndef B3SOLVER_BULLET_WORKERS_HPP
#define B3SOLVER_BULLET_WORKERS_HPP

#include <LinearMath/btMinMax.h>

#include <cstddef>

/* MinGW's win32 thread model has no std::thread before GCC 13. */
#if defined(B3SOLVER_BULLET_NO_THREADS) || (defined(__GLIBCXX__) && !defined(_GLIBCXX_HAS_GTHREADS))

namespace b3solver_bullet
{

class Workers
{
public:
    void setCount(unsigned) {}

    unsigned count() const
    {
        return 1;
    }

    template <typename Job> void run(size_t items, const Job &job)
    {
        job(0, items);
    }
};

} // namespace b3solver_bullet

#else

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace b3solver_bullet
{

class Workers
{
public:
    Workers()
    {
        setCount(0);
    }

    ~Workers()
    {
        stop();
    }

    Workers(const Workers &) = delete;
    Workers &operator=(const Workers &) = delete;

    /* Counts the calling thread. 0 chooses; more than 8 gain little, as memory is the limit. */
    void setCount(unsigned count)
    {
        stop();
        m_count = count ? count : btClamped(std::thread::hardware_concurrency(), 1u, 8u);
    }

    unsigned count() const
    {
        return m_count;
    }

    /* Calls job(begin, end) on ranges that together cover the items, and waits for them all. */
    template <typename Job> void run(size_t items, const Job &job)
    {
        if (m_count == 1 || items < least_items) {
            job(0, items);
            return;
        }
        const Task task = {&call<Job>, &job, items};
        publish(task);
        work(task);
        std::unique_lock<std::mutex> lock(m_mutex);
        m_task = nullptr;
        m_idle.wait(lock, [this] { return m_busy == 0; });
    }

private:
    /* Below `least_items`, waking a thread takes longer than the work. */
    enum { range_items = 256, least_items = 2048 };

    struct Task {
        void (*call)(const void *job, size_t begin, size_t end);
        const void *job;
        size_t items;
    };

    template <typename Job> static void call(const void *job, size_t begin, size_t end)
    {
        (*static_cast<const Job *>(job))(begin, end);
    }

    void publish(const Task &task)
    {
        while (m_threads.size() + 1 < m_count)
            m_threads.emplace_back([this] { serve(); });
        std::lock_guard<std::mutex> lock(m_mutex);
        m_task = &task;
        m_next = 0;
        m_wake.notify_all();
    }

    void work(const Task &task)
    {
        for (size_t begin; (begin = m_next.fetch_add(range_items)) < task.items;)
            task.call(task.job, begin, btMin<size_t>(begin + range_items, task.items));
    }

    /* A thread that wakes late finds nothing to do, and nobody has waited for it. */
    void serve()
    {
        std::unique_lock<std::mutex> lock(m_mutex);
        for (;;) {
            m_wake.wait(lock, [this] { return m_stopping || (m_task && m_next < m_task->items); });
            if (m_stopping)
                return;
            const Task &task = *m_task;
            m_busy++;
            lock.unlock();
            work(task);
            lock.lock();
            if (--m_busy == 0)
                m_idle.notify_one();
        }
    }

    void stop()
    {
        {
            std::lock_guard<std::mutex> lock(m_mutex);
            m_stopping = true;
        }
        m_wake.notify_all();
        for (std::thread &thread : m_threads)
            thread.join();
        m_threads.clear();
        m_stopping = false;
    }

    unsigned m_count = 1;
    std::vector<std::thread> m_threads;
    std::atomic<size_t> m_next{0};
    std::mutex m_mutex; /* guards the rest */
    std::condition_variable m_wake, m_idle;
    const Task *m_task = nullptr;
    unsigned m_busy = 0;
    bool m_stopping = false;
};

} // namespace b3solver_bullet

#endif
#endif
