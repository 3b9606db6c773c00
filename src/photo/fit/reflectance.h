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
typedef bool FitReflectance(Context *ctx, const Photographed *stage, const Plane *photographs,
                            Reflectance *fit);
DECLARE_PER_ISA(FitReflectance, fit_reflectance);

/* In place of the photographs. */
typedef void FindResiduals(const Photographed *stage, const Reflectance *fit, Plane *photographs);
DECLARE_PER_ISA(FindResiduals, find_residuals);

typedef struct {
    Mixture around; /* Its direction. */
    Rgb irradiance;
    float *weights; /* k, for each light. */
} PredictedLamp;

typedef void AddPredicted(const Photographed *stage, const Reflectance *fit, const Plane *residuals,
                          const PredictedLamp *lamp, Plane picture);
DECLARE_PER_ISA(AddPredicted, add_predicted);

/* Sets `isa`, and `is_glossy` if the lobe helps to predict photographs that it was not fitted to.
 */
bool choose_lobes(Context *ctx, Photographed *stage);

/* The lights that were measured do not all lie in one plane with the subject. */
bool has_normals(const Photographed *stage);

/* In the camera's axes: x is right, y up, and z toward it. */
Vec3 camera_normal(const Photographed *stage, const Reflectance *fit, size_t pixel);

/* Fills two black RGB images of the camera's size, wherever the stage has alpha. */
bool find_normals(Context *ctx, const Photographed *stage, Image *normals, Image *albedo);

/* The image whose sRGB codes are (n + 1) / 2. */
Image *normal_map(Context *ctx, const Image *normals);
