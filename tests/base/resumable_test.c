#include "support/unit.h"

#include "base/jobs/resumable.h"

enum { STEPS = 100, BATCH = 7 };

typedef struct {
    int runs[STEPS];
    size_t collected, saved, failing_step;
} Job;

static bool step(Context *ctx, void *job, size_t index) {
    Job *own = job;
    own->runs[index]++;
    return index != own->failing_step || fail(ctx, LUMAT_ERROR_FILE, "step %zu", index);
}

static bool collect(Context *ctx, void *owner, size_t count) {
    (void)ctx;
    assert_in_range(count, 1, BATCH);
    ((Job *)owner)->collected += count;
    return true;
}

static bool save(Context *ctx, void *owner) {
    (void)ctx;
    Job *job = owner;
    job->saved = job->collected;
    return true;
}

/* The job has run long enough to be worth saving, but no save is due. */
static bool run(Context *ctx, Job *job) {
    Pace pace = {.started = -INFINITY, .due = INFINITY};
    const ResumableLoop loop = {step, job, BATCH, collect, save, job, &pace};
    return run_resumable(ctx, (Progress){"Counting", 0, 1}, job->saved, STEPS, &loop);
}

static bool stop_halfway(void *user, const char *task, double done) {
    (void)user, (void)task;
    return done < 0.5;
}

TEST(a_cancelled_loop_is_saved_and_goes_on_with_each_step_run_once) {
    Context ctx = {.threads = 3, .on_progress = stop_halfway};
    Job job = {.failing_step = STEPS};
    assert_false(run(&ctx, &job));
    assert_int_equal(ctx.status, LUMAT_ERROR_CANCELLED);
    assert_in_range(job.saved, STEPS / 2, STEPS / 2 + BATCH);
    assert_true(run(&(Context){.threads = 3}, &job));
    assert_int_equal(job.collected, STEPS);
    for (size_t index = 0; index < STEPS; index++)
        assert_int_equal(job.runs[index], 1);
}

TEST(a_batch_with_a_failed_step_is_neither_collected_nor_saved) {
    Context ctx = {.threads = 3};
    Job job = {.failing_step = BATCH + 2};
    assert_false(run(&ctx, &job));
    assert_int_equal(ctx.status, LUMAT_ERROR_FILE);
    assert_int_equal(job.collected, BATCH);
    assert_int_equal(job.saved, 0);
}

RUN_TESTS(cmocka_unit_test(a_cancelled_loop_is_saved_and_goes_on_with_each_step_run_once),
          cmocka_unit_test(a_batch_with_a_failed_step_is_neither_collected_nor_saved))
