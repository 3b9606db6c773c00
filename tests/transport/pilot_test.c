/* Compressing a stage as it is made, when the pilot's sample is only a part of it. */
#include "support/unit.h"

#include "transport/dome/dome.h"
#include "transport/writer/stage_write.h"

#include <lumat/lumat.h>
#include <string.h>
#include <unistd.h>

enum { LIGHTS = 42, SAMPLE_TILES = 48, TARGET = 40 };
static const Size PICTURE = {256, 192};

/* A bumpy sheet, crossed by one shadow for each light. */
typedef struct {
    const Dome *dome;
    Size size;
} Sheet;

static float shade(const Sheet *sheet, size_t light, float u, float v) {
    const Vec3 l = dome_direction(sheet->dome, light);
    const Vec3 n = normalize((Vec3){sinf(9 * u), cosf(7 * v), 1});
    const float from_shadow = fabsf(l[X] * (u - 0.5f) + l[Y] * (v - 0.5f) - 0.1f * l[Z]);
    return max_f(dot(n, l), 0) * min_f(powf(20 * from_shadow, 4), 1);
}

static bool fill_sheet(Context *ctx, const void *source, TileBlock *block) {
    (void)ctx;
    const Sheet *sheet = source;
    const Tile *tile = block->tiles;
    const Window w = tile->window;
    for (size_t light = 0; light < LIGHTS; light++)
        for (size_t y = 0; y < w.height; y++)
            for (size_t x = 0; x < w.width; x++) {
                const float L = shade(sheet, light, (float)(w.x + x) / (float)sheet->size.width,
                                      (float)(w.y + y) / (float)sheet->size.height);
                for (size_t c = 0; c < 3; c++)
                    tile->basis[light * TILE_VALUES + c * TILE_PIXELS + y * TILE_SIDE + x] =
                        L / (float)(c + 1);
            }
    return true;
}

/* `first` receives the block that it starts from. */
static bool try_sheet(Context *ctx, double psnr, Shard shard, const char *path, size_t *first) {
    SCOPED(dome_release) Dome *dome = dome_geodesic(ctx, LIGHTS);
    const StageSetup setup =
        stage_of_dome(dome, (Pinhole){.size = PICTURE}, (Provenance){.method = "sheet"});
    Sheet thumbnail = {dome};
    SCOPED(pilot_free)
    Pilot pilot = {psnr, SAMPLE_TILES * tile_item_bytes(ARRAY_PLANES, LIGHTS), &thumbnail};
    thumbnail.size = pilot_thumbnail_size(&pilot, &setup);
    SCOPED(stage_writer_discard)
    StageWriter writer = {.shard = shard, .pilot = psnr > 0 ? &pilot : NULL};
    assert_true(stage_writer_resume(ctx, path, &setup, 1, &writer));
    *first = writer.next_block;
    writer.pace.started -= FIRST_SAVE_SECONDS; /* So that it is worth saving. */
    return stage_writer_add(ctx, &writer, tile_count(PICTURE) - *first, fill_sheet,
                            &(Sheet){dome, PICTURE}, (Progress){"Sheet", 0, 1}) &&
           stage_writer_commit(ctx, &writer);
}

static void write_sheet(uint32_t threads, double psnr, Shard shard, const char *path) {
    assert_true(try_sheet(&(Context){.threads = threads}, psnr, shard, path, &(size_t){0}));
}

static bool until_halfway(void *user, const char *task, double done) {
    return (void)user, strcmp(task, "Sheet") != 0 || done < 0.5;
}

static double worst_psnr(const lumat_transport *exact, const lumat_transport *small) {
    Context *ctx = &(Context){0};
    SCOPED_IMAGE Image *expected = image_new(ctx, PICTURE, 4);
    SCOPED_IMAGE Image *found = image_new(ctx, PICTURE, 4);
    double worst = INFINITY;
    for (size_t light = 0; light < LIGHTS; light++) {
        float weights[3 * LIGHTS] = {0};
        store3(weights + 3 * light, splat3(1));
        lumat_comparison result = {sizeof result};
        assert_false(lumat_relight_weights(ctx, exact, weights, LIGHTS, &expected, 1, NULL) ||
                     lumat_relight_weights(ctx, small, weights, LIGHTS, &found, 1, NULL) ||
                     lumat_image_compare(ctx, found, expected, NULL, &result));
        worst = fmin(worst, result.psnr);
    }
    return worst;
}

TEST(every_light_keeps_the_target_and_little_more) {
    write_sheet(0, 0, (Shard){0}, "pilot-exact.lmt");
    write_sheet(0, TARGET, (Shard){0}, "pilot-small.lmt");
    lumat_transport *exact = NULL, *small = NULL;
    assert_false(lumat_transport_open(&(Context){0}, "pilot-exact.lmt", &exact) ||
                 lumat_transport_open(&(Context){0}, "pilot-small.lmt", &small));
    assert_near(worst_psnr(exact, small), TARGET + 2, 2);
    lumat_transport_free(exact), lumat_transport_free(small);
    unlink("pilot-exact.lmt"), unlink("pilot-small.lmt");
}

TEST(shards_threads_and_resuming_give_the_same_bytes) {
    const char *const paths[] = {"pilot-1.lmt", "pilot-2.lmt", "pilot-merged.lmt", "pilot-one.lmt"};
    write_sheet(1, TARGET, (Shard){1, 2}, paths[0]);
    write_sheet(3, TARGET, (Shard){2, 2}, paths[1]);
    size_t first;
    assert_false(try_sheet(&(Context){1, until_halfway}, TARGET, (Shard){0}, paths[3], &first));
    assert_true(try_sheet(&(Context){2}, TARGET, (Shard){0}, paths[3], &first));
    assert_true(first > 0);
    Context *ctx = &(Context){0};
    SCOPED(file_unmap) Bytes merged = {0};
    SCOPED(file_unmap) Bytes whole = {0};
    assert_true(lumat_merge(ctx, paths, 2, paths[2]) == LUMAT_OK &&
                file_map(ctx, paths[2], &merged) && file_map(ctx, paths[3], &whole));
    assert_int_equal(merged.size, whole.size);
    assert_memory_equal(merged.data, whole.data, whole.size);
    for (size_t k = 0; k < COUNT_OF(paths); k++)
        unlink(paths[k]);
}

RUN_TESTS(cmocka_unit_test(every_light_keeps_the_target_and_little_more),
          cmocka_unit_test(shards_threads_and_resuming_give_the_same_bytes))
