/* The viewer's index.html, with its style, its modules and a description of the stage inside it. A
 * page that is opened from a disk may not import files, so each module becomes a data: address. */
#include "base/os/folder.h"
#include "export/folder.h"
#include "export/web/page.h"

/* index.html has its style sheet and its script between these. */
static const char LINKS[] = "<link rel=\"stylesheet\"", AFTER_LINKS[] = "</head>";

static Bytes web_file(const char *name) {
    const WebFile *file = WEB_FILES;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    return file->bytes;
}

static size_t offset_of(Bytes bytes, const char *text) {
    return (size_t)((const uint8_t *)memmem(bytes.data, bytes.size, text, strlen(text)) -
                    bytes.data);
}

/* Within a JSON string. An import of "./x.js" becomes one of "x.js", which the import map knows. */
static void write_module(FILE *out, Bytes module) {
    fputs("data:text/javascript;charset=utf-8,", out);
    for (size_t i = 0; i < module.size; i++) {
        const uint8_t c = module.data[i];
        if (c == '"')
            fputs("\\\"", out), i += has_signature_at(module, i + 1, "./") ? 2 : 0;
        else if (c < ' ' || c > '~' || strchr("%#?<\\", c))
            fprintf(out, "%%%02X", c);
        else
            fputc(c, out);
    }
}

/* The page imports these only when it has the program to talk to. */
static bool is_exported_module(const char *name) {
    static const char *const SERVED[] = {"server.js",  "program.js",  "command.js",
                                         "plan.js",    "timeline.js", "projector.js",
                                         "capture.js", "slide.js",    "webcam.js"};
    for (size_t k = 0; k < COUNT_OF(SERVED); k++)
        if (strcmp(name, SERVED[k]) == 0)
            return false;
    return has_extension(name, ".js");
}

/* With no "<" in it, the user's text cannot end the element. */
static void write_description(FILE *out, const char *json) {
    fputs("<script id=\"exported\" type=\"application/json\">", out);
    for (const char *c = json; *c; c++)
        *c == '<' ? fputs("\\u003c", out) : fputc(*c, out);
    fputs("</script>\n", out);
}

static void write_page(FILE *out, const char *description) {
    const Bytes page = web_file("index.html"), style = web_file("style.css");
    const size_t end = offset_of(page, AFTER_LINKS);
    fwrite(page.data, 1, offset_of(page, LINKS), out);
    fprintf(out, "<style>%.*s</style>\n", (int)style.size, (const char *)style.data);
    write_description(out, description);
    const char *before = "<script type=\"importmap\">{\"imports\":{";
    for (const WebFile *file = WEB_FILES; file->name; file++)
        if (is_exported_module(file->name)) {
            fprintf(out, "%s\n\"%s\":\"", before, file->name);
            write_module(out, file->bytes);
            before = "\",";
        }
    fputs("\"}}</script>\n<script type=\"module\">import \"main.js\";</script>\n", out);
    fwrite(page.data + end, 1, page.size - end, out);
}

bool write_index(Context *ctx, const char *folder, const json_t *description) {
    SCOPED_MEMORY char *path = format_text(ctx, "%s/index.html", folder);
    SCOPED_MEMORY char *json = json_dumps(description, JSON_COMPACT | JSON_REAL_PRECISION(7));
    SCOPED_MEMORY char *page = NULL;
    size_t size;
    FILE *out = path && json ? open_memstream(&page, &size) : NULL;
    if (out)
        write_page(out, json);
    if (!out || fclose(out) != 0)
        return fail(ctx, LUMAT_ERROR_MEMORY, "out of memory");
    const ChecksumLine checksum = checksum_line(HTML_COMMENT, page, size);
    SCOPED(output_discard) Output output = {0};
    return (!file_exists(path) || is_unedited(HTML_COMMENT, path) ||
            set_aside(ctx, path, "is not as lumat wrote it")) &&
           output_open(ctx, path, &output) &&
           output_write(ctx, &output, checksum.text, strlen(checksum.text)) &&
           output_write(ctx, &output, page, size) && output_commit(ctx, &output);
}
