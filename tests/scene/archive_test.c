/* The stored scenes of tests/formats, cut short and changed. */
#include "support/unit.h"

#include "scene/archive/archive.h"
#include "support/stored_picture.h"
#include "trace/bsdf/material.h"
#include "trace/bsdf/models.h"

static const char *const FILES[] = {FORMATS "/scenes/1-xml.stored",
                                    FORMATS "/scenes/1-gltf.stored"};

enum { TRACED_CHANGES = 100 };

static void check_refusal(const Context *ctx) {
    assert_int_equal(ctx->status, LUMAT_ERROR_FORMAT);
    assert_ptr_equal(strstr(ctx->message, "T.lmt: the file is damaged"), ctx->message);
    assert_non_null(strstr(ctx->message, ": its scene "));
}

/* The real models' tables are too slow to make for every byte. */
static const Material *restore_as_null(Context *ctx, Scene *scene, const Material *material) {
    (void)material;
    return material_add(ctx, scene, (Material){BSDF_NULL});
}

/* From memory of its own size, so that ASan sees a read past the end. */
static bool unpacks(Bytes stored) {
    Context ctx = {.threads = 1};
    SCOPED_MEMORY uint8_t *copy = allocate(&ctx, stored.size, 1);
    memcpy(copy, stored.data, stored.size);
    SCOPED(scene_release)
    Scene *scene = scene_unpack(&ctx, "T.lmt", (Bytes){copy, stored.size}, restore_as_null);
    if (!scene)
        check_refusal(&ctx);
    return scene != NULL;
}

/* Both are for bytes_free(). */
static void read_forms(const char *path, Bytes *deflated, Bytes *payload) {
    Context ctx = {0};
    SCOPED(file_unmap) Bytes file = {0};
    SCOPED(packer_free) Packer copy = {&ctx};
    assert_true(file_map(&ctx, path, &file));
    SCOPED(blocks_close) Unpacker in = {&ctx, path, file};
    assert_true(blocks_open(&in));
    const size_t size = bytes_left(&in);
    SCOPED(packer_free) Packer plain = {&ctx};
    put_bytes(&plain, take_bytes(&in, size), size);
    assert_true(packer_finish(&plain, payload));
    put_bytes(&copy, file.data, file.size);
    assert_true(packer_finish(&copy, deflated));
    assert_true(unpacks(*deflated));
}

TEST(no_prefix_is_a_scene) {
    for (size_t f = 0; f < COUNT_OF(FILES); f++) {
        SCOPED(bytes_free) Bytes deflated = {0};
        SCOPED(bytes_free) Bytes payload = {0};
        read_forms(FILES[f], &deflated, &payload);
        for (size_t size = 0; size < deflated.size; size++)
            assert_false(unpacks((Bytes){deflated.data, size}));
        for (size_t size = 0; size <= payload.size; size++) {
            SCOPED(bytes_free)
            Bytes stored = stored_plainly(&(Context){0}, (Bytes){payload.data, size});
            assert_int_equal(unpacks(stored), size == payload.size);
        }
    }
}

static void flip(Bytes bytes, size_t at, unsigned bits) { ((uint8_t *)bytes.data)[at] ^= bits; }

TEST(a_change_to_any_byte_is_read_or_refused) {
    for (size_t f = 0; f < COUNT_OF(FILES); f++) {
        SCOPED(bytes_free) Bytes deflated = {0};
        SCOPED(bytes_free) Bytes payload = {0};
        read_forms(FILES[f], &deflated, &payload);
        for (size_t at = 0; at < deflated.size; at++) {
            flip(deflated, at, 0xFF);
            assert_false(unpacks(deflated));
            flip(deflated, at, 0xFF);
        }
        SCOPED(bytes_free) Bytes plain = stored_plainly(&(Context){0}, payload);
        for (size_t at = 0; at < plain.size; at++) {
            flip(plain, at, 1u << mix_bits(at) % 8);
            unpacks(plain);
            flip(plain, at, 1u << mix_bits(at) % 8);
        }
    }
}

TEST(a_changed_scene_is_traced_or_refused) {
    for (size_t f = 0; f < COUNT_OF(FILES); f++) {
        SCOPED(bytes_free) Bytes deflated = {0};
        SCOPED(bytes_free) Bytes payload = {0};
        read_forms(FILES[f], &deflated, &payload);
        size_t traced = 0;
        for (uint64_t k = 0; k < TRACED_CHANGES; k++) {
            Context ctx = {.threads = 1};
            SCOPED(bytes_free) Bytes plain = stored_plainly(&ctx, payload);
            flip(plain, mix_bits(k) % plain.size, mix_bits(~k) % 255 + 1);
            if (trace_stored(&ctx, plain))
                traced++;
            else
                check_refusal(&ctx);
        }
        assert_in_range(traced, TRACED_CHANGES / 10, TRACED_CHANGES * 9 / 10);
    }
}

/* Its channels have few values, many, and too many for a palette, and span several batches. */
TEST(a_large_image_comes_back_whole) {
    Context ctx = {0};
    SCOPED_IMAGE Image *image = image_new(&ctx, (Size){2501, 2003}, 3);
    const size_t values = 3 * pixel_count(image->size), kinds[] = {200, 5000, 90000};
    for (size_t k = 0; k < values; k++)
        image->pixels[k] = (float)(k / 3 * 7 % kinds[k % 3]);
    SCOPED(packer_free) Packer out = {&ctx, .shrinks = true};
    SCOPED(bytes_free) Bytes stored = {0};
    put_image(&out, image), put_u32(&out, 42);
    assert_true(blocks_finish(&out, &stored));

    SCOPED(blocks_close) Unpacker in = {&ctx, "T.lmt", stored};
    assert_true(blocks_open(&in));
    SCOPED_IMAGE Image *taken = take_image(&in);
    assert_int_equal(take_u32(&in), 42);
    assert_true(expect_end(&in));
    assert_int_equal(memcmp((void *)taken->pixels, (void *)image->pixels, values * sizeof(float)),
                     0);
}

RUN_TESTS(cmocka_unit_test(no_prefix_is_a_scene), cmocka_unit_test(a_large_image_comes_back_whole),
          cmocka_unit_test(a_change_to_any_byte_is_read_or_refused),
          cmocka_unit_test(a_changed_scene_is_traced_or_refused))
