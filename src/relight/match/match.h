/* Solving c = T p for p. These are the functions of lumat/match.h. */
#pragma once

#include "lighting/recipe.h"
#include "relight/relighter.h"

#include <lumat/match.h>

bool match_picture(Context *ctx, Relighter *relighter, const Image *picture,
                   const lumat_match_opts *opts, Recipe *recipe, lumat_match_result *result);

/* `lighting` is the recipe's. */
bool paint_stroke(Context *ctx, Relighter *relighter, const lumat_stroke *stroke,
                  const Lighting *lighting, Recipe *recipe);

bool highlight_direction(Context *ctx, LightStage stage, Vec2 film, Vec3 *direction);
