#include "trace/path/layers.h"

/* A lobe is half narrow at this density, which is the peak of GGX with an alpha of 0.05. */
static const float NARROW_PDF = 32;

static void note_entering(const Vertex *v, Mask lanes, Guide *guides, UInt pixels) {
    const Bsdf *node = subsurface_node(v->bsdf);
    const Spectrum entering =
        v_scale(v_mul(v->paths->beta, node->values[SUBSURFACE_REFLECTANCE]), entering_share(v));
    const Rgb radius = load3(node->material->numbers + SUBSURFACE_RADIUS);
    FOR_LANES (k, lanes) {
        Guide *guide = &guides[pixels[k]];
        guide->entering += positive_part(v_lane(&entering, k));
        guide->mean_free_path = max3(guide->mean_free_path, radius);
    }
}

void layers_note_vertex(Vertex *v, Guide *guides, const UInt *pixels) {
    const Paths *paths = v->paths;
    const Mask direct = v->active & is_direct(paths);
    if (!any(direct) || !(v->flags & BSDF_CONTINUOUS))
        return;
    if (v->flags & QUEUE_EXIT) {
        FOR_LANES (k, direct)
            guides[(*pixels)[k]].leaving += v_lane(&paths->beta, k);
        return;
    }
    if (v->flags & BSDF_WALKS)
        note_entering(v, direct, guides, *pixels);

    /* A surface that has no albedo in a channel can still have a highlight in it. */
    const Spectrum own = bsdf_summary(v->bsdf, v->wo).albedo;
    const Spectrum albedo =
        v_mul(paths->beta,
              (Spectrum){at_least(own.x, 0.01f), at_least(own.y, 0.01f), at_least(own.z, 0.01f)});
    const Vector normal = v_where(v->wo.z < 0, v_negate(v->frame.n), v->frame.n);
    Float *history = &v->paths->payload[HISTORY];
    FOR_LANES (k, direct) {
        Guide *guide = &guides[(*pixels)[k]];
        guide->albedo += v_lane(&albedo, k);
        if ((*history)[k] == UNSEEN) {
            guide->position += v_lane(&v->surface.position, k) + (Vec3){0, 0, 0, 1};
            guide->normal += v_lane(&normal, k);
        }
    }
    *history = where(direct, splat(SEEN), *history);
}

void layers_note_bounce(Vertex *v, const Bounce *bounce, Mask bends, Guide *guides,
                        const UInt *pixels) {
    Float *history = &v->paths->payload[HISTORY];
    const Mask direct = is_direct(v->paths), spreads = (bounce->pdf < INFINITY) & ~bounce->enters;
    const Float narrow =
        v_sum(v_mul(v->paths->beta, bounce->weight)) / (1 + sqr(NARROW_PDF / bounce->pdf));
    const Mask is_narrow =
        v->active & bounce->valid & direct & spreads & (bounce->pdf > NARROW_PDF / 8);
    FOR_LANES (k, guides ? is_narrow : NO_LANES)
        guides[(*pixels)[k]].normal[3] += narrow[k];

    const Mask as_shadow_rays_go = bends & refracts_in_glass(v, bounce);
    const Float after = splat(v->flags & QUEUE_EXIT ? AFTER_SUBSURFACE : AFTER_DIRECT);
    *history = where(direct, where(spreads, after, *history),
                     where(as_shadow_rays_go, *history, splat(AFTER_BOUNCE)));
}
