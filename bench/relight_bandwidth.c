/* An exact relight of 1920 x 1080 pixels and 162 lights, beside a plain read of the same bytes.
 * Usage: relight_bandwidth SCRATCH.lmt THREADS...
 * With no thread counts, it only writes the stage. */
#include "base/math/hash.h"
#include "base/math/isa.h"
#include "image/compare.h"
#include "relight/shot/open_file.h"
#include "transport/writer/stage_write.h"

#include <omp.h>
#include <unistd.h>

enum { LIGHTS = 162, ROUNDS = 21, STREAMS = 4 };
static const Size PICTURE = {1920, 1080};

static bool noise_tile(Context *ctx, const void *source, TileBlock *block) {
    (void)ctx, (void)source;
    Tile *tile = block->tiles;
    uint64_t state = (uint64_t)tile->window.y << 48 | (uint64_t)tile->window.x << 32;
    for (size_t i = 0; i < (size_t)LIGHTS * TILE_VALUES; i++)
        tile->basis[i] = unit_float((uint32_t)mix_bits(++state));
    return true;
}

static bool write_stage(Context *ctx, const char *path) {
    SCOPED(dome_release) Dome *dome = dome_geodesic(ctx, LIGHTS);
    if (!dome)
        return false;
    const StageSetup setup =
        stage_of_dome(dome, (Pinhole){.size = PICTURE}, (Provenance){.method = "noise"});
    SCOPED(stage_writer_discard) StageWriter writer = {0};
    return stage_writer_open(ctx, path, &setup, &writer) &&
           stage_writer_add(ctx, &writer, tile_count(PICTURE), noise_tile, NULL, NO_PROGRESS) &&
           stage_writer_commit(ctx, &writer);
}

typedef uint64_t Block __attribute__((vector_size(32), aligned(2), may_alias));

/* Reads `streams` parts side by side, which some processors prefetch better than one. */
HOT_LOOP(uint64_t, read_tile, (const Block *blocks, size_t count, size_t streams), blocks, count,
         streams) {
    Block sum = {0};
    const size_t part = count / streams;
    if (streams == 1)
        for (size_t i = 0; i < count; i += 4)
            sum += (blocks[i] ^ blocks[i + 1]) + (blocks[i + 2] ^ blocks[i + 3]);
    else
        for (size_t i = 0; i < part; i++)
            sum += (blocks[i] ^ blocks[part + i]) + (blocks[2 * part + i] ^ blocks[3 * part + i]);
    return sum[0] + sum[1] + sum[2] + sum[3];
}

static double time_read(const StageTransport *T, int threads, size_t streams) {
    const size_t per_tile = (size_t)LIGHTS * TILE_VALUES * sizeof(Half) / sizeof(Block);
    const double start = omp_get_wtime();
    uint64_t sum = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 16) reduction(+ : sum)
    for (size_t tile = 0; tile < T->stored_count; tile++)
        sum += read_tile((const Block *)T->planes + tile * per_tile, per_tile, streams);
    __asm__ volatile("" : : "r"(sum));
    return omp_get_wtime() - start;
}

static bool compare(Context *ctx, const lumat_transport *T, Image *picture, int threads) {
    float weights[3 * LIGHTS];
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        weights[i] = 1 + (float)i;
    ctx->threads = (uint32_t)threads;
    float one_stream[ROUNDS], streams[ROUNDS], relights[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        one_stream[round] = (float)time_read(&T->stage, threads, 1);
        streams[round] = (float)time_read(&T->stage, threads, STREAMS);
        const double start = omp_get_wtime();
        if (lumat_relight_weights(ctx, T, weights, LIGHTS, &picture, 1, NULL))
            return false;
        relights[round] = (float)(omp_get_wtime() - start);
    }
    const double read =
        min_f(percentile(one_stream, ROUNDS, 0.5), percentile(streams, ROUNDS, 0.5));
    const double relight = percentile(relights, ROUNDS, 0.5);
    const double gigabytes =
        (double)T->stage.stored_count * LIGHTS * TILE_VALUES * sizeof(Half) / 1e9;
    printf("| %d | %.2f GB | %.1f ms | %.1f ms | %.0f%% |\n", threads, gigabytes, 1e3 * read,
           1e3 * relight, 100 * read / relight);
    return true;
}

int main(int argc, char **argv) {
    Context ctx = {0};
    if (argc < 3)
        return argc == 2 && write_stage(&ctx, argv[1]) ? 0 : 2;
    lumat_transport *T = NULL;
    SCOPED_IMAGE Image *picture = image_new(&ctx, PICTURE, 4);
    bool ok = picture && write_stage(&ctx, argv[1]) && !lumat_transport_open(&ctx, argv[1], &T);
    unlink(argv[1]);
    puts("| Threads | Read | Plain read | Relight | Share of its speed |\n|---|---|---|---|---|");
    for (int k = 2; ok && k < argc; k++)
        ok = compare(&ctx, T, picture, (int)strtol(argv[k], NULL, 10));
    if (!ok)
        fprintf(stderr, "%s\n", ctx.message);
    lumat_transport_free(T);
    return !ok;
}
