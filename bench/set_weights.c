/* Weights for a new position in the living room under a 1k panorama, beside one exact relight of
 * 1920 x 1080 pixels and 162 lights, and against the weights of a full localize.
 * Usage: set_weights SCRATCH.lmt THREADS... */
#include "image/compare.h"
#include "transport/dome/dome.h"
#include "transport/writer/stage_write.h"

#include <lumat/lumat.h>
#include <omp.h>
#include <unistd.h>

enum { LIGHTS = 162, VALUES = 3 * LIGHTS, PLACES = 6, ROUNDS = 3 * PLACES };
static const Size PICTURE = {1920, 1080};

static const char *const PANORAMAS[] = {"dikhololo_night",    "kloppenheim_05", "lebombo",
                                        "st_fagans_interior", "noon_grass",     "studio_small_03"};
static const lumat_position PROBE = {{-1.5, 1.5, -3}};
static const lumat_position SUBJECTS[PLACES] = {{{-3.3, 1.4, -2.2}}, {{-1.8, 1.6, -3.2}},
                                                {{-4.5, 1.7, -4.5}}, {{-0.6, 1.1, -1.2}},
                                                {{-2.6, 0.8, -5.0}}, {{-5.2, 1.6, -1.5}}};

typedef struct {
    const char *data;
    lumat_set *set;
    lumat_lighting *lighting;
    lumat_transport *T;
    const Dome *dome;
    Image *picture;
} Bench;

static bool full_tile(Context *ctx, const void *source, TileBlock *block) {
    (void)ctx, (void)source;
    Tile *tile = block->tiles;
    for (size_t i = 0; i < (size_t)LIGHTS * TILE_VALUES; i++)
        tile->basis[i] = (float)(i % 251);
    return true;
}

static bool open_bench(Context *ctx, const char *scratch, Bench *bench) {
    const StageSetup setup =
        stage_of_dome(bench->dome, (Pinhole){.size = PICTURE}, (Provenance){"ramps"});
    SCOPED(stage_writer_discard) StageWriter writer = {0};
    SCOPED_MEMORY char *mesh = format_text(ctx, "%s/sets/living-room/living_room.obj", bench->data);
    const bool ok =
        mesh && !lumat_lighting_new(ctx, &bench->lighting) &&
        !lumat_set_open(ctx, mesh, &bench->set) &&
        stage_writer_open(ctx, scratch, &setup, &writer) &&
        stage_writer_add(ctx, &writer, tile_count(PICTURE), full_tile, NULL, NO_PROGRESS) &&
        stage_writer_commit(ctx, &writer) && !lumat_transport_open(ctx, scratch, &bench->T);
    unlink(scratch);
    return ok;
}

/* Prints the median time of a full localize, and the mean and worst summed absolute difference. */
static bool print_errors(Context *ctx, const Bench *bench) {
    float times[PLACES], quick[VALUES], full[VALUES];
    double mean = 0, worst = 0;
    for (size_t place = 0; place < PLACES; place++) {
        const Image *localized;
        lumat_lighting_use_set(bench->lighting, bench->set);
        lumat_lighting_set_position(bench->lighting, SUBJECTS[place].at);
        const double start = omp_get_wtime();
        if (lumat_lighting_panorama(ctx, bench->lighting, NULL, &localized))
            return false;
        times[place] = (float)(omp_get_wtime() - start);
        lumat_lighting_use_panorama(bench->lighting, localized);
        if (lumat_lighting_weights(ctx, bench->lighting, bench->dome, NULL, full) ||
            lumat_set_weights(ctx, bench->set, bench->dome, SUBJECTS[place], NULL, quick))
            return false;
        double difference = 0, sum = 0;
        for (size_t i = 0; i < VALUES; i++)
            difference += fabsf(quick[i] - full[i]), sum += full[i];
        mean += difference / sum / PLACES;
        worst = fmax(difference / sum, worst);
    }
    printf(" %.0f ms | %.2f%%, %.2f%% |", 1e3 * percentile(times, PLACES, 0.5), 100 * mean,
           100 * worst);
    return true;
}

static bool print_times(Context *ctx, const Bench *bench) {
    float weighings[ROUNDS], relights[ROUNDS], weights[VALUES];
    for (size_t round = 0; round < ROUNDS; round++) {
        const double start = omp_get_wtime();
        if (lumat_set_weights(ctx, bench->set, bench->dome, SUBJECTS[round % PLACES], NULL,
                              weights))
            return false;
        const double middle = omp_get_wtime();
        if (lumat_relight_weights(ctx, bench->T, weights, LIGHTS, &bench->picture, 1, NULL))
            return false;
        weighings[round] = (float)(middle - start);
        relights[round] = (float)(omp_get_wtime() - middle);
    }
    const double weighing = percentile(weighings, ROUNDS, 0.5);
    const double relight = percentile(relights, ROUNDS, 0.5);
    printf(" %.2f / %.0f ms = 1/%.0f |", 1e3 * weighing, 1e3 * relight, relight / weighing);
    return true;
}

static bool print_row(Context *ctx, const Bench *bench, const char *name, char **threads) {
    SCOPED_MEMORY char *path = format_text(ctx, "%s/panoramas/%s_1k.hdr", bench->data, name);
    SCOPED_IMAGE Image *panorama = NULL;
    ctx->threads = 0;
    if (!path || lumat_panorama_read(ctx, path, &panorama))
        return false;
    const double start = omp_get_wtime();
    if (lumat_set_project(ctx, bench->set, (const Image *[]){panorama}, &PROBE, 1))
        return false;
    printf("| %s | %.0f ms |", name, 1e3 * (omp_get_wtime() - start));
    bool ok = print_errors(ctx, bench);
    for (; ok && *threads; threads++) {
        ctx->threads = (uint32_t)strtol(*threads, NULL, 10);
        ok = print_times(ctx, bench);
    }
    putchar('\n');
    return ok;
}

/* The time for each frame when one reading of T serves them all. */
static bool print_sequence(Context *ctx, const Bench *bench) {
    enum { FRAMES = 16, PASSES = 5 };
    Image *pictures[FRAMES];
    float weights[FRAMES * VALUES], alone[PASSES], together[PASSES];
    bool ok = true;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        pictures[frame] = image_new(ctx, PICTURE, 4);
        ok = ok && pictures[frame] &&
             !lumat_set_weights(ctx, bench->set, bench->dome, SUBJECTS[frame % PLACES], NULL,
                                weights + frame * VALUES);
    }
    ctx->threads = 1;
    for (size_t pass = 0; ok && pass < PASSES; pass++) {
        const double start = omp_get_wtime();
        ok = !lumat_relight_weights(ctx, bench->T, weights, LIGHTS, pictures, FRAMES, NULL);
        const double middle = omp_get_wtime();
        ok = ok && !lumat_relight_weights(ctx, bench->T, weights, LIGHTS, &bench->picture, 1, NULL);
        together[pass] = (float)(middle - start) / FRAMES;
        alone[pass] = (float)(omp_get_wtime() - middle);
    }
    if (ok)
        printf("\nOn one thread a frame takes %.0f ms alone, and %.0f ms as one of %d.\n",
               1e3 * percentile(alone, PASSES, 0.5), 1e3 * percentile(together, PASSES, 0.5),
               FRAMES);
    for (size_t frame = 0; frame < FRAMES; frame++)
        image_free(pictures[frame]);
    return ok;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    Context ctx = {0};
    SCOPED(dome_release) Dome *dome = dome_geodesic(&ctx, LIGHTS);
    SCOPED_IMAGE Image *picture = image_new(&ctx, PICTURE, 4);
    const char *data = getenv("LUMAT_DATA");
    Bench bench = {data ? data : DEFAULT_DATA, .dome = dome, .picture = picture};
    bool ok = dome && picture && open_bench(&ctx, argv[1], &bench);

    printf("| Panorama | Projecting | Full localize | Difference: mean, worst |");
    for (int k = 2; k < argc; k++)
        printf(" Weights / relight, threads: %s |", argv[k]);
    printf("\n|---|---|");
    for (int k = 0; k < argc; k++)
        printf("---|");
    putchar('\n');
    for (size_t i = 0; ok && i < COUNT_OF(PANORAMAS); i++)
        ok = print_row(&ctx, &bench, PANORAMAS[i], argv + 2);
    ok = ok && print_sequence(&ctx, &bench);
    if (!ok)
        fprintf(stderr, "%s\n", ctx.message);
    lumat_transport_free(bench.T);
    lumat_lighting_free(bench.lighting);
    lumat_set_free(bench.set);
    return !ok;
}
