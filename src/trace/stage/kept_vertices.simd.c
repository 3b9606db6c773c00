#include "trace/stage/kept_vertices.h"

#include "trace/path/medium.h"
#include "trace/path/random_walk.h"
#include "trace/stage/first_hits_packet.h"

Spectrum through_glass(const Vertex *v, const LightSample *light, int32_t max_depth, Mask lanes) {
    const Target target = {v_where(light->is_distant, light->wi, light->target), light->is_distant,
                           max_depth};
    Refracted path;
    if (!any(lanes) || !refract_to(v, &target, lanes, &path))
        return V_ZERO;
    const Spectrum f = v_mul(vertex_eval(v, path.wi).value, path.gain);
    return v_only(path.found & has_light(f), v_mul(f, light->weight));
}

static void prepare(Vertex *v, const PacketHeader *header) {
    v->depth = header->depth, v->is_first = header->depth == 1 && !header->at_exit;
    if (header->at_exit)
        vertex_at_known_exit(v, header->material);
    else if (header->material == medium_queue(v->world))
        vertex_in_medium(v);
    else
        vertex_prepare(v, header->material);
}

/* Direct light gets to a later vertex only by way of a mirror or glass. */
static Pass pass_of(const Vertex *v) {
    if (v->depth > 1)
        return PASS_SPECULAR;
    if (v->flags & (QUEUE_MEDIUM | QUEUE_EXIT))
        return PASS_SUBSURFACE;
    return is_ground(v) ? PASS_GROUND : v->flags & BSDF_PEAKED ? PASS_SPECULAR : PASS_DIFFUSE;
}

void shade_vertices(const FirstHitsJob *job, const FirstHits *hits, PixelKind kind,
                    const uint32_t *chosen, Shader *shade, void *state) {
    Paths paths;
    Vertex v, diffuse;
    v.world = diffuse.world = job->world, v.mode = diffuse.mode = RADIANCE,
    v.paths = diffuse.paths = &paths;
    const uint32_t *words = hits->vertices[kind].items;
    for (size_t at = 0; at < hits->vertices[kind].count;) {
        PacketHeader header;
        at = (size_t)(packet_read(words + at, &header, &paths) - words);
        KeptVertices kept = {&v, paths.slot % SLOTS_PER_PATH, paths.slot / SLOTS_PER_PATH};
        v.active = first_lanes(header.count) &
                   (chosen ? (Mask)gather_uints(chosen, kept.place) : ALL_LANES);
        if (!any(v.active))
            continue;
        prepare(&v, &header);
        kept.pass = pass_of(&v);
        if (job->passes >> PASS_DIFFUSE & 1 && kept.pass == PASS_SPECULAR && v.is_first) {
            prepare(&diffuse, &header);
            kept.diffuse = keep_pass(&diffuse, PASS_DIFFUSE) ? &diffuse : NULL;
        }
        shade(state, &kept);
    }
}
