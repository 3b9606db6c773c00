#include "export/nuke/keys.h"

#include "export/nuke/traced.h"
#include "relight/pass_picture.h"

bool shot_start(Context *ctx, KeyRange range, uint32_t lights, Shot *shot) {
    *shot = (Shot){range, allocate(ctx, (size_t)range.count * lights, sizeof(double[3])),
                   allocate(ctx, range.count, sizeof(double)),
                   allocate(ctx, range.count, sizeof(double[3]))};
    return shot->weights && shot->rotations && shot->positions;
}

void shot_free(Shot *shot) {
    free(shot->weights);
    free(shot->rotations);
    free(shot->positions);
}

static bool check_alike(Context *ctx, LightStage first, LightStage stage) {
    const StageSetup *a = &first.T->setup, *b = &stage.T->setup;
    bool alike = a->lights == b->lights && same_size(a->camera.size, b->camera.size) &&
                 same_primaries(stage_primaries(first), stage_primaries(stage));
    for (size_t k = 0; alike && k < 3 * (size_t)a->lights; k++)
        alike = a->directions[k] == b->directions[k];
    return alike || fail(ctx, LUMAT_ERROR_ARGUMENT,
                         "%s differs from %s in its size, its lights or its colour space",
                         stage.file->path, first.file->path);
}

bool shot_add(Context *ctx, Shot *shot, uint32_t frame, LightStage first, LightStage stage,
              const Lighting *lighting) {
    const size_t count = 3 * (size_t)stage.dome->lights;
    SCOPED_MEMORY float *weights = allocate(ctx, count, sizeof(float));
    if (!weights || !check_alike(ctx, first, stage) ||
        !find_weights(ctx, stage, lighting, weights, NULL))
        return false;
    for (size_t k = 0; k < count; k++)
        shot->weights[frame * count + k] = weights[k];
    shot->rotations[frame] = lighting->rotate;
    memcpy(shot->positions + 3 * (size_t)frame, lighting->environment.at.at, sizeof(double[3]));
    shot->scale = lighting->scale, shot->dome_only = lighting->dome_only;
    shot->has_traced_light |= has_traced_light(stage, lighting);
    shot->is_compressed |= stage.T->mixes != NULL;
    return true;
}
