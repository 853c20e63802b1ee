/* Operations on words that several work-items share. Each returns the word's old value. */
#ifndef B3SOLVER_LANES_ATOMICS_H
#define B3SOLVER_LANES_ATOMICS_H

#include "lanes/portable.h"

#ifdef __OPENCL_C_VERSION__

#define shared_add atomic_add
#define shared_or atomic_or
#define shared_min atomic_min
#define shared_max atomic_max
#define shared_swap atomic_xchg
#define shared_compare_swap atomic_cmpxchg

/* Orders a work-item's loads and stores as the whole device sees them. OpenCL C 1.2 has no such
 * fence, so the host lets groups wait for each other only on devices of the first two kinds. */
#if defined(__NV_CL_C_VERSION)
#define DEVICE_FENCE() __asm__ volatile("membar.gl;" ::: "memory")
#elif defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define DEVICE_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define DEVICE_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

/* Where the cores are busy, the thread that a group waits for may be waiting for the group's own
 * core. This is sched_yield, which a kernel cannot link. */
#if defined(__clang__) && defined(__x86_64__) && defined(__linux__)
#define YIELD_CORE() __asm__ volatile("movl $24, %%eax; syscall" ::: "rax", "rcx", "r11", "memory")
#else
#define YIELD_CORE() ((void)0)
#endif

#else

void b3solver_yield_core(void);
#define YIELD_CORE b3solver_yield_core

#ifdef _MSC_VER
#include <intrin.h>

#define shared_add(word, value)                                                                    \
    ((u32)_InterlockedExchangeAdd((volatile long *)(word), (long)(value)))
#define shared_or(word, value) ((u32)_InterlockedOr((volatile long *)(word), (long)(value)))
#define shared_swap(word, value) ((u32)_InterlockedExchange((volatile long *)(word), (long)(value)))
#define shared_compare_swap(word, expected, value)                                                 \
    ((u32)_InterlockedCompareExchange((volatile long *)(word), (long)(value), (long)(expected)))
#define DEVICE_FENCE() ((void)_InterlockedOr(&(long){0}, 0))
#else
#define shared_add(word, value) __atomic_fetch_add(word, value, __ATOMIC_RELAXED)
#define shared_or(word, value) __atomic_fetch_or(word, value, __ATOMIC_RELAXED)
#define shared_swap(word, value) __atomic_exchange_n(word, value, __ATOMIC_RELAXED)
#define DEVICE_FENCE() __atomic_thread_fence(__ATOMIC_SEQ_CST)

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
MATH u32 shared_compare_swap(u32 *word, u32 expected, u32 value)
{
    __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}
#endif

MATH u32 shared_min(u32 *word, u32 value)
{
    u32 old = *(volatile u32 *)word, seen;
    while (value < old && (seen = shared_compare_swap(word, old, value)) != old)
        old = seen;
    return old;
}

MATH u32 shared_max(u32 *word, u32 value)
{
    u32 old = *(volatile u32 *)word, seen;
    while (value > old && (seen = shared_compare_swap(word, old, value)) != old)
        old = seen;
    return old;
}

#endif

/* Some recent value of a word that others may be changing. It is much cheaper than an atomic, but a
 * race detector cannot tell it from a mistake. */
MATH u32 shared_peek(GLOBAL u32 *word)
{
#ifdef RACE_DETECTOR
    return shared_or(word, 0);
#else
    return *(volatile GLOBAL u32 *)word;
#endif
}

/* Any value that it has had since the launch began, which a GPU can take from its nearest cache. */
MATH u32 shared_glance(GLOBAL u32 *word)
{
#ifdef RACE_DETECTOR
    return shared_peek(word);
#else
    return *word;
#endif
}

/* The store that goes with them, for where any of several values will do. */
MATH void shared_poke(GLOBAL u32 *word, u32 value)
{
#ifdef RACE_DETECTOR
    shared_swap(word, value);
#else
    *(volatile GLOBAL u32 *)word = value;
#endif
}

/* shared_max for a word that many try to raise and few do. */
MATH void shared_raise(GLOBAL u32 *word, u32 value)
{
    if (value > shared_peek(word))
        shared_max(word, value);
}

#endif
