/* lumat: capture a scene's light transport T, store it, and make pictures from it.
 *
 * Every call that can fail takes a lumat_context and returns a lumat_status. On failure its
 * outputs are left alone, no file is half written, and lumat_context_error() says why.
 * All colours are linear RGB: see colour.h. */
#ifndef LUMAT_LUMAT_H
#define LUMAT_LUMAT_H

#include <lumat/acquire.h>
#include <lumat/colour.h>
#include <lumat/context.h>
#include <lumat/dome.h>
#include <lumat/export.h>
#include <lumat/image.h>
#include <lumat/import.h>
#include <lumat/lighting.h>
#include <lumat/match.h>
#include <lumat/matrix.h>
#include <lumat/panorama.h>
#include <lumat/relight.h>
#include <lumat/scene.h>
#include <lumat/set.h>
#include <lumat/shot.h>
#include <lumat/store.h>
#include <lumat/transport.h>

#endif
