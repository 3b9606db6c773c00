/* A page as the rig: it shows each slide, and sends back the webcam's photograph. The capture runs
 * in the caller's thread, and waits for the page. When it is over, the same address is the viewer.
 */
#pragma once

#include "app/viewer/server.h"

#include <pthread.h>

/* Zero it, but for the first four fields, and then open it. */
typedef struct {
    lumat_size projector;
    const char *method; /* NULL lets the page choose between the default and the quick one. */
    const char *folder; /* Of the photographs. The page's setup is kept there too. */
    bool (*is_cancelled)(void);
    const lumat_rig *asker; /* The rig that calls browser_rig_shoot(). */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    lumat_context *ctx;
    uint32_t taken;          /* So it is the number of the slide that waits, if one does. */
    Reply slide;             /* Its data is NULL if none waits. */
    lumat_image *photograph; /* From the page, until the capture takes it. */
    lumat_size camera;
    json_t *
        setup; /* How the page has set the camera. But for "quick", only the page understands it. */
    const char *task;
    double done;
    char message[4096];          /* The warnings, and any error. */
    bool is_quick, must_restart; /* The page has chosen, and not as the capture began. */
    bool is_over, page_knows;
    Server *viewer;
} BrowserRig;

bool browser_rig_open(BrowserRig *rig);
void browser_rig_close(BrowserRig *rig);

/* The `user` of both is the rig. */
Handler browser_rig_answer;
bool browser_rig_shoot(void *user, lumat_image *pattern, lumat_image **photograph);

/* The method to capture with. Ask again if a capture fails with `must_restart` set. */
const char *browser_rig_method(BrowserRig *rig);

void browser_rig_progress(BrowserRig *rig, const char *task, double done);
void browser_rig_tell(BrowserRig *rig, const char *message);

/* Removes the saved setup and the folder, unless that still has photographs. */
void browser_rig_tidy(const BrowserRig *rig);

/* With no viewer the capture has failed, and this waits a moment for the page to learn why. */
void browser_rig_finish(BrowserRig *rig, Server *viewer);
