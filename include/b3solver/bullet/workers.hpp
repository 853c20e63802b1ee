/* Part of <b3solver/bullet.hpp>, and not for use on its own: threads that share out the copying
 * between Bullet's objects and the solver's arrays. One core cannot read a large world's manifolds
 * as fast as a GPU solves them. */
#ifndef B3SOLVER_BULLET_WORKERS_HPP
#define B3SOLVER_BULLET_WORKERS_HPP

#include <LinearMath/btMinMax.h>

#include <cstddef>

namespace b3solver_bullet
{

/* A range of a job begins at a multiple of this. */
const size_t block_items = 256;

} // namespace b3solver_bullet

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
#include <chrono>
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

    /* Counts the calling thread. 0 chooses. */
    void setCount(unsigned count)
    {
        stop();
        m_count = count ? count : btClamped(std::thread::hardware_concurrency(), 1u, 16u);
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
        const size_t blocks = 1 + items / block_items / m_count / ranges_a_thread;
        const Task task = {&call<Job>, &job, items, blocks * block_items};
        publish(task);
        work(task);
        m_task = nullptr;
        while (m_busy != 0)
            std::this_thread::yield();
    }

private:
    /* Below `least_items`, waking a thread takes longer than the work. */
    enum { least_items = 2048, ranges_a_thread = 16 };

    struct Task {
        void (*call)(const void *job, size_t begin, size_t end);
        const void *job;
        size_t items, range;
    };

    template <typename Job> static void call(const void *job, size_t begin, size_t end)
    {
        (*static_cast<const Job *>(job))(begin, end);
    }

    void publish(const Task &task)
    {
        while (m_threads.size() + 1 < m_count)
            m_threads.emplace_back(&Workers::serve, this, m_round.load());
        m_next = 0;
        m_task = &task;
        begin_round();
    }

    void begin_round()
    {
        {
            std::lock_guard<std::mutex> lock(m_mutex);
            m_round++;
        }
        m_wake.notify_all();
    }

    void work(const Task &task)
    {
        for (size_t begin; (begin = m_next.fetch_add(task.range)) < task.items;)
            task.call(task.job, begin, btMin(begin + task.range, task.items));
    }

    /* Jobs come in quick series, so a thread stays awake for about as long as waking would take. */
    unsigned await_round_after(unsigned last)
    {
        const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
        while (m_round == last && std::chrono::steady_clock::now() < until)
            std::this_thread::yield();
        if (m_round == last) {
            std::unique_lock<std::mutex> lock(m_mutex);
            m_wake.wait(lock, [&] { return m_round != last; });
        }
        return m_round;
    }

    /* A thread counts itself busy before it looks for the task, and run withdraws the task before
     * it waits for the busy ones. So one that wakes late finds nothing, and nobody waits for it. */
    void serve(unsigned round)
    {
        for (;;) {
            round = await_round_after(round);
            if (m_stopping)
                return;
            m_busy++;
            if (const Task *task = m_task)
                work(*task);
            m_busy--;
        }
    }

    void stop()
    {
        m_stopping = true;
        begin_round();
        for (std::thread &thread : m_threads)
            thread.join();
        m_threads.clear();
        m_stopping = false;
    }

    unsigned m_count = 1;
    std::vector<std::thread> m_threads;
    std::atomic<const Task *> m_task{nullptr};
    std::atomic<size_t> m_next{0};
    std::atomic<unsigned> m_round{0}, m_busy{0};
    std::atomic<bool> m_stopping{false};
    std::mutex m_mutex; /* held to begin a round, so that no sleeper misses it */
    std::condition_variable m_wake;
};

} // namespace b3solver_bullet

#endif
#endif
