#include "acquire/decode/decode.h"

#include "acquire/bounce/bounce.h"
#include "acquire/check/check.h"
#include "acquire/decode/lobe_map.h"
#include "acquire/decode/rig_fit.h"
#include "acquire/session/sanity.h"

bool can_decode(Context *ctx, const Plan *plan, Size camera) {
    const size_t pixels = pixel_count(camera);
    return pixels == 0 || pixels > 4 || pixels >= pixel_count(window_size(plan)) ||
           fail(
               ctx, LUMAT_ERROR_ARGUMENT,
               "%s finds one place on the projector for each camera pixel, so a %ux%u camera shows "
               "nothing; use the method hadamard, with a window if the projector is large",
               plan->method->name, camera.width, camera.height);
}

/* Light that no place on the projector gave is no part of T. Returns which pixels those are. */
static uint8_t *drop_strays(Session *session, LobeMap *map) {
    for (size_t j = 0; j < pixel_count(map->size); j++) {
        map->states[j] = map->states[j] == STRAY_PIXEL;
        if (map->states[j])
            store3(image_pixel(session->flood, j), BLACK);
    }
    return TAKE(map->states);
}

/* A simulated rig cannot show the wrong slides, and one that can go on leaves it to the check. */
static bool fit_their_slides(const Session *session, const LobeMap *map) {
    static const float MOST_SLACK = 0.06f; /* Waves in another order run evenly too. */
    const Rig *rig = session->device.rig;
    return rig->known_camera || can_go_on(rig, session->plan) ||
           (runs_evenly(map) && !(rig->given.slides && map->model->slack > MOST_SLACK));
}

static uint8_t *find_direct(Context *ctx, Session *session, const LobeModel *model, Term *term) {
    SCOPED(lobe_map_free) LobeMap map = {0};
    if (!find_lobe_map(ctx, session, model, &map))
        return NULL;
    if (!fit_their_slides(session, &map)) {
        refuse_misfit(ctx, &session->device);
        return NULL;
    }
    return polish_lobes(ctx, &map) && lobes_term(ctx, &map, term) && even_out(ctx, &map, term)
               ? drop_strays(session, &map)
               : NULL;
}

bool decode_slides(Context *ctx, Session *session, ProjectorTransport *T) {
    const Plan *plan = session->plan;
    const size_t frames =
        plan->method->spare_frames ? plan->method->spare_frames(plan).first : plan_slides(plan);
    SCOPED(lobe_model_free) LobeModel model = {0};
    if (!fit_rig(ctx, session, frames, &model))
        return false;
    SCOPED_MEMORY uint8_t *strays = find_direct(ctx, session, &model, &T->terms[T->term_count++]);
    if (!strays)
        return false;
    if (model.knows_flood)
        return bounce_from_few_slides(ctx, session, frames, model.stripes.gamma, strays, T);
    warn(ctx, "T has the direct light alone: without a black slide and a white one, bounced light "
              "cannot be told from the room's");
    return true;
}
