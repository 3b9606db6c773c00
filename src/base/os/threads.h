/* Clocks, stamps and locks. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/random.h>
#include <time.h>

static inline uint64_t nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline double seconds_now(void) { return 1e-9 * (double)nanoseconds_now(); }

/* A number that no other call gives, for telling whether something has changed. */
static inline uint64_t new_stamp(void) {
    uint64_t stamp;
    return getentropy(&stamp, sizeof stamp) == 0 ? stamp : nanoseconds_now();
}

/* It needs no freeing. */
typedef pthread_mutex_t Lock;
#define UNLOCKED ((Lock)PTHREAD_MUTEX_INITIALIZER)

static inline void lock_take(Lock *lock) { pthread_mutex_lock(lock); }
static inline void lock_release(Lock *lock) { pthread_mutex_unlock(lock); }

/* Nor does this. */
typedef sem_t Semaphore;

static inline void semaphore_start(Semaphore *semaphore) { sem_init(semaphore, 0, 0); }
static inline void semaphore_post(Semaphore *semaphore) { sem_post(semaphore); }

/* False if nothing was posted within that part of a second. */
static inline bool semaphore_wait(Semaphore *semaphore, double seconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += (long)(1e9 * seconds);
    until.tv_sec += until.tv_nsec / 1000000000, until.tv_nsec %= 1000000000;
    return sem_timedwait(semaphore, &until) == 0;
}
