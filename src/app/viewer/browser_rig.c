#include "app/viewer/browser_rig.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    char text[PATH_MAX];
} SetupPath;

static SetupPath setup_path(const BrowserRig *rig) {
    SetupPath path;
    snprintf(path.text, sizeof path.text, "%.4000s/camera.json", rig->folder);
    return path;
}

static bool asks_for_quick(const BrowserRig *rig) {
    return !rig->method && json_is_true(json_object_get(rig->setup, "quick"));
}

static const char *method_of(const BrowserRig *rig) {
    return rig->method ? rig->method : rig->is_quick ? "waves" : "robust";
}

const char *browser_rig_method(BrowserRig *rig) {
    pthread_mutex_lock(&rig->lock);
    rig->is_quick = asks_for_quick(rig), rig->must_restart = false;
    const char *method = method_of(rig);
    pthread_mutex_unlock(&rig->lock);
    return method;
}

bool browser_rig_open(BrowserRig *rig) {
    pthread_mutex_init(&rig->lock, NULL);
    pthread_cond_init(&rig->changed, NULL);
    rig->task = "Photographing";
    rig->setup = json_load_file(setup_path(rig).text, 0, NULL);
    rig->ctx = lumat_context_new();
    return rig->ctx != NULL;
}

void browser_rig_close(BrowserRig *rig) {
    lumat_context_free(rig->ctx);
    lumat_image_free(rig->photograph);
    free(rig->slide.data);
    json_decref(rig->setup);
}

void browser_rig_tidy(const BrowserRig *rig) {
    DIR *folder = opendir(rig->folder);
    bool has_photographs = false;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        has_photographs |= strstr(entry->d_name, ".exr") != NULL;
    if (folder)
        closedir(folder);
    if (!has_photographs)
        unlink(setup_path(rig).text), rmdir(rig->folder);
}

/* For a change, or for a fifth of a second. */
static void await_change(BrowserRig *rig) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 200000000;
    until =
        (struct timespec){until.tv_sec + until.tv_nsec / 1000000000, until.tv_nsec % 1000000000};
    pthread_cond_timedwait(&rig->changed, &rig->lock, &until);
}

bool browser_rig_shoot(void *user, lumat_image *pattern, lumat_image **photograph) {
    BrowserRig *rig = user;
    pthread_mutex_lock(&rig->lock);
    rig->taken = (uint32_t)lumat_rig_photograph_number(rig->asker);
    rig->slide = reply_pixels(rig->ctx, pattern, 0, NULL, 0);
    pthread_cond_broadcast(&rig->changed);
    while (rig->slide.status == MHD_HTTP_OK && !rig->photograph && !rig->must_restart &&
           !rig->is_cancelled())
        await_change(rig);
    *photograph = rig->photograph;
    rig->photograph = NULL;
    pthread_mutex_unlock(&rig->lock);
    return *photograph != NULL;
}

void browser_rig_progress(BrowserRig *rig, const char *task, double done) {
    pthread_mutex_lock(&rig->lock);
    rig->task = task, rig->done = done;
    pthread_mutex_unlock(&rig->lock);
}

void browser_rig_tell(BrowserRig *rig, const char *message) {
    pthread_mutex_lock(&rig->lock);
    const size_t length = strlen(rig->message);
    snprintf(rig->message + length, sizeof rig->message - length, "%s%s", length ? "\n" : "",
             message);
    pthread_mutex_unlock(&rig->lock);
}

void browser_rig_finish(BrowserRig *rig, Server *viewer) {
    pthread_mutex_lock(&rig->lock);
    rig->is_over = true, rig->viewer = viewer;
    pthread_cond_broadcast(&rig->changed);
    for (int waits = 0; !viewer && !rig->page_knows && !rig->is_cancelled() && waits < 15; waits++)
        await_change(rig);
    pthread_mutex_unlock(&rig->lock);
    if (!viewer) /* For that reply to be sent. */
        nanosleep(&(struct timespec){0, 300000000}, NULL);
}

/* If no slide is ready, it first waits a little for one. */
static Reply describe(BrowserRig *rig) {
    if (!rig->slide.data && !rig->is_over)
        await_change(rig);
    rig->page_knows = rig->is_over;
    const char *state = rig->viewer       ? "done"
                        : rig->is_over    ? "failed"
                        : rig->slide.data ? "waiting"
                                          : "working";
    return reply_json(json_pack(
        "{s:s,s:s,s:b,s:[ii],s:i,s:s,s:f,s:o,s:O?}", "state", state, "method", method_of(rig),
        "has_choice", !rig->method && rig->taken == 0, "projector", rig->projector.width,
        rig->projector.height, "taken", rig->taken, "task", rig->task, "done", rig->done, "message",
        json_text(rig->message), "setup", rig->setup));
}

static bool is_awaited(const BrowserRig *rig, const Request *request) {
    double index = -1;
    request_numbers(request, "index", &index, 1);
    return rig->slide.data && !rig->is_over && index == rig->taken;
}

static bool are_finite(const uint8_t *bytes, size_t size) {
    for (size_t k = 0; k < size; k += sizeof(float)) {
        float value;
        memcpy(&value, bytes + k, sizeof value);
        if (!isfinite(value))
            return false;
    }
    return true;
}

/* The body is r, g, b in linear floats. A bad one is refused, and the slide goes on waiting. */
static Reply take_photograph(BrowserRig *rig, const Request *request) {
    double sides[2] = {0};
    request_numbers(request, "size", sides, 2);
    if (!(sides[0] >= 1 && sides[1] >= 1 && sides[0] == floor(sides[0]) &&
          sides[1] == floor(sides[1]) &&
          sides[0] * sides[1] * sizeof(float[3]) == (double)request->size) ||
        !are_finite(request->body, request->size))
        return reply_text(MHD_HTTP_BAD_REQUEST, "a photograph is three finite floats a pixel");
    const lumat_size size = {(uint32_t)sides[0], (uint32_t)sides[1]};
    if (rig->camera.width > 0 &&
        (size.width != rig->camera.width || size.height != rig->camera.height))
        return reply_text(MHD_HTTP_BAD_REQUEST,
                          "this camera's picture is not the size of the earlier photographs");
    if (lumat_image_new(rig->ctx, size, 3, &rig->photograph))
        return reply_failure(rig->ctx);
    memcpy(lumat_image_pixels(rig->photograph), request->body, request->size);
    free(rig->slide.data);
    rig->slide.data = NULL;
    rig->camera = size;
    rig->taken++;
    return reply_text(MHD_HTTP_OK, "");
}

/* With it, a page at another address can resume with the same settings. */
static Reply save_setup(BrowserRig *rig, const Request *request) {
    enum { MOST_BYTES = 1 << 16 };
    json_auto_t *setup = request->size <= MOST_BYTES
                             ? json_loadb((const char *)request->body, request->size, 0, NULL)
                             : NULL;
    if (!json_is_object(setup))
        return reply_text(MHD_HTTP_BAD_REQUEST, "a setup is a small JSON object");
    if (json_dump_file(setup, setup_path(rig).text, JSON_INDENT(2)) != 0)
        return reply_text(MHD_HTTP_INTERNAL_SERVER_ERROR, strerror(errno));
    json_decref(rig->setup);
    rig->setup = json_incref(setup);
    if (rig->taken == 0 && asks_for_quick(rig) != rig->is_quick) {
        free(rig->slide.data);
        rig->slide.data = NULL;
        rig->must_restart = true;
        pthread_cond_broadcast(&rig->changed);
    }
    return reply_text(MHD_HTTP_OK, "");
}

static Reply answer_own(BrowserRig *rig, const char *method, const char *path,
                        const Request *request) {
    const bool is_get = strcmp(method, "GET") == 0,
               is_slide = is_get && strcmp(path, "/slide") == 0;
    if (is_get && strcmp(path, "/capture") == 0)
        return describe(rig);
    if (!rig->is_over && strcmp(method, "POST") == 0 && strcmp(path, "/setup") == 0)
        return save_setup(rig, request);
    if (!is_slide && (strcmp(method, "POST") != 0 || strcmp(path, "/photograph") != 0))
        return (Reply){0};
    if (!is_awaited(rig, request))
        return reply_text(MHD_HTTP_CONFLICT, "another page has taken this photograph");
    return is_slide ? reply_copy(MHD_HTTP_OK, rig->slide.type, rig->slide.data, rig->slide.size)
                    : take_photograph(rig, request);
}

Reply browser_rig_answer(void *user, const char *method, const char *path, const Request *request) {
    BrowserRig *rig = user;
    pthread_mutex_lock(&rig->lock);
    const Reply own = answer_own(rig, method, path, request);
    Server *viewer = rig->viewer;
    if (rig->photograph || rig->page_knows)
        pthread_cond_broadcast(&rig->changed);
    pthread_mutex_unlock(&rig->lock);
    return own.status ? own
           : viewer   ? server_answer(viewer, method, path, request)
                      : reply_page(method, path, "capture.html");
}
