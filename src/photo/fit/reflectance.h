/* Each pixel's photographs, as two lobes round a normal and what those leave unexplained:
 *
 *     model(l)   = diffuse (n . l) + specular GGX(n . h)
 *     residual_i = code(photograph_i) - code(model(l_i))
 *     picture(l) = code^-1(code(model(l)) + sum of k_i(l) residual_i)
 *
 * The weights k come from kriging. A code is the fourth root of a value plus the pixel's mean. So
 * the residuals of bright light are ratios, and those of dim light are differences. */
#pragma once

#include "photo/fit/photographs.h"
#include "transport/dome/dome.h"

/* Of one tile. */
typedef struct {
    Plane normal, diffuse, specular, mean;
    float alpha_squared[TILE_PIXELS]; /* GGX's roughness. */
} Reflectance;

/* Photometric stereo, in which shadows count for little and highlights have their own lobe. */
typedef bool FitReflectance(Context *ctx, const Shading *shading, const Plane *photographs,
                            Reflectance *fit);
DECLARE_PER_ISA(FitReflectance, fit_reflectance);

static inline bool fit_reflectance(Context *ctx, Shading shading, const Plane *photographs,
                                   Reflectance *fit) {
    return FOR_ISA(shading.isa, fit_reflectance)(ctx, &shading, photographs, fit);
}

/* The same without the photographs whose number, modulo `folds`, is `fold`. */
bool fit_all_but(Context *ctx, Shading shading, const Plane *photographs, size_t fold, size_t folds,
                 Reflectance *fit);

/* The model's picture under one of the lamps. */
typedef void ShadeTile(const Shading *shading, const Reflectance *fit, size_t lamp, Plane picture);
DECLARE_PER_ISA(ShadeTile, shade_tile);

/* In place of the photographs. */
typedef void FindResiduals(const Shading *shading, const Reflectance *fit, Plane *photographs);
DECLARE_PER_ISA(FindResiduals, find_residuals);

/* What suits one subject. */
typedef struct {
    bool on_roots; /* The method is applied to square roots, which are much like sRGB codes. */
    float blend;   /* The share of the picture that is the plain blend of three photographs. */
} PredictionWay;

typedef struct {
    Mixture around;
    Vec3 direction; /* That mixture's. */
    Rgb irradiance;
    float *weights; /* k, for each light. */
} PredictedLamp;

typedef void AddPredicted(const Shading *shading, PredictionWay way, const Reflectance *fit,
                          const Plane *residuals, const PredictedLamp *lamp, Plane picture);
DECLARE_PER_ISA(AddPredicted, add_predicted);

/* Sets `gloss`, if a lobe helps to predict photographs that it was not fitted to. */
bool choose_gloss(Context *ctx, const Plane *photographs, Shading *shading);

/* That for a stage, whose `isa` it sets too. */
bool choose_lobes(Context *ctx, Photographed *stage);

/* The lights that were measured do not all lie in one plane with the subject. */
bool has_normals(const Photographed *stage);

/* In the camera's axes: x is right, y up, and z toward it. */
Vec3 camera_normal(const Photographed *stage, const Reflectance *fit, size_t pixel);

/* Fills two black RGB images of the camera's size, wherever the stage has alpha. */
bool find_normals(Context *ctx, const Photographed *stage, Image *normals, Image *albedo);

/* The image whose sRGB codes are (n + 1) / 2. */
Image *normal_map(Context *ctx, const Image *normals);
