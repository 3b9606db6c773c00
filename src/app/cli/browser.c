#include "app/cli/cli.h"
#include "app/viewer/browser_rig.h"

#include <stdio.h>

/* The first progress comes once the options and the output have passed their checks. */
typedef struct {
    const Arguments *args;
    BrowserRig rig;
    Http http;
    Exit status;
} Browser;

static bool on_progress(void *user, const char *task, double done) {
    Browser *browser = user;
    if (!browser->http.daemon && browser->status == EXIT_OK)
        browser->status = start_serving(browser->args, &browser->http);
    browser_rig_progress(&browser->rig, task, done);
    return browser->status == EXIT_OK && show_progress(task, done);
}

static void on_warning(void *user, const char *message) {
    browser_rig_tell(&((Browser *)user)->rig, message);
    warning("%s", message);
}

static Exit measure_then_view(lumat_context *ctx, Browser *browser) {
    const Arguments *args = browser->args;
    OWNED(rig) lumat_rig *rig = NULL;
    OWNED(transport) lumat_transport *T = NULL;
    lumat_context_set_progress(ctx, on_progress, browser);
    lumat_context_set_warning(ctx, on_warning, browser);
    bool failed = lumat_rig_of_function(ctx, size_of(args, "projector"), browser_rig_shoot,
                                        &browser->rig, &rig);
    browser->rig.asker = rig;
    for (bool is_due = !failed; is_due; is_due = failed && browser->rig.must_restart)
        failed = measure(ctx, args, browser_rig_method(&browser->rig), rig);
    failed = failed || lumat_transport_open(ctx, text_of(args, "output"), &T);
    if (!text_of(args, "keep-photos"))
        browser_rig_tidy(&browser->rig);
    char cause[CAUSE_BYTES];
    if (is_stopping() && browser->rig.taken > 0)
        snprintf(cause, sizeof cause,
                 "cancelled; the same command resumes from the photographs in %.400s",
                 browser->rig.folder);
    else
        snprintf(cause, sizeof cause, "%s", is_stopping() ? "cancelled" : lumat_context_error(ctx));
    Server *viewer =
        failed ? NULL : server_open(ctx, &(ViewSetup){text_of(args, "output"), T}, cause);
    if (!viewer)
        browser_rig_tell(&browser->rig, cause);
    if (browser->http.daemon)
        browser_rig_finish(&browser->rig, viewer);
    if (!viewer)
        return browser->status == EXIT_OK ? failure("%s", cause) : browser->status;
    fflush(stdout);
    serve_until_stopped(&browser->http, viewer);
    return EXIT_OK;
}

Exit capture_in_browser(lumat_context *ctx, const Arguments *args) {
    const FileName folder = photos_folder(args);
    Browser browser = {
        args, {size_of(args, "projector"), text_of(args, "method"), folder.text, is_stopping}};
    browser.http = (Http){browser_rig_answer, &browser.rig};
    const Exit status = browser_rig_open(&browser.rig) ? measure_then_view(ctx, &browser)
                                                       : failure("out of memory");
    http_stop(&browser.http);
    browser_rig_close(&browser.rig);
    return status;
}
