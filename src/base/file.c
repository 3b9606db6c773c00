#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool system_failure(Context *ctx, const char *path, const char *action) {
    return fail(ctx, LUMAT_ERROR_FILE, "%s: cannot %s: %s", path, action, strerror(errno));
}

bool has_signature(Bytes bytes, const char *signature) {
    const size_t length = strlen(signature);
    return bytes.size >= length && memcmp(bytes.data, signature, length) == 0;
}

static bool map_descriptor(Context *ctx, const char *path, int descriptor, Bytes *bytes) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return system_failure(ctx, path, "read");
    if (!S_ISREG(status.st_mode))
        return fail(ctx, LUMAT_ERROR_FILE, "%s: is %s", path,
                    S_ISDIR(status.st_mode) ? "a folder, not a file" : "not a regular file");
    if (status.st_size == 0)
        return fail(ctx, LUMAT_ERROR_FORMAT, "%s: the file is empty", path);
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return system_failure(ctx, path, "read");
    *bytes = (Bytes){data, (size_t)status.st_size};
    return true;
}

bool file_map(Context *ctx, const char *path, Bytes *bytes) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return system_failure(ctx, path, "open");
    const bool ok = map_descriptor(ctx, path, descriptor, bytes);
    close(descriptor);
    return ok;
}

void file_unmap(Bytes *bytes) {
    if (bytes->data)
        munmap((void *)bytes->data, bytes->size);
    *bytes = (Bytes){0};
}

static bool name_output(Context *ctx, const char *path, Output *output) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(ctx, LUMAT_ERROR_FILE, "%s: cannot write: it is %s", path,
                    S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    output->path = copy_text(ctx, path);
    return output->path != NULL;
}

/* The lock's holder may have given the file its final name meanwhile. */
static bool is_in_use(int descriptor, const char *path) {
    struct stat opened, named;
    return (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
           fstat(descriptor, &opened) != 0 || stat(path, &named) != 0 ||
           opened.st_ino != named.st_ino;
}

bool output_reopen(Context *ctx, const char *path, Output *output) {
    SCOPED_MEMORY char *temporary_path = format_text(ctx, "%s.unfinished", path);
    if (!temporary_path || !name_output(ctx, path, output))
        return false;
    const int descriptor = open(temporary_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "r+b") : NULL;
    if (!output->stream)
        return system_failure(ctx, path, "write");
    if (is_in_use(descriptor, temporary_path))
        return fail(ctx, LUMAT_ERROR_FILE, "%s: another job is writing it", path);
    output->temporary_path = TAKE(temporary_path);
    return true;
}

bool output_cut(Context *ctx, Output *output, uint64_t offset) {
    return output_seek(ctx, output, offset) &&
           (ftruncate(fileno(output->stream), (off_t)offset) == 0 ||
            system_failure(ctx, output->path, "write"));
}

bool output_open(Context *ctx, const char *path, Output *output) {
    if (!name_output(ctx, path, output))
        return false;
    for (unsigned attempt = 0;; attempt++) {
        char name[64];
        snprintf(name, sizeof name, ".lumat-%ld-%u.part", (long)getpid(), attempt);
        SCOPED_MEMORY char *temporary_path = path_beside(ctx, path, name);
        if (!temporary_path)
            return false;
        output->stream = fopen(temporary_path, "w+bxe");
        if (output->stream) {
            output->temporary_path = TAKE(temporary_path);
            return true;
        }
        if (errno != EEXIST)
            return system_failure(ctx, path, "write");
    }
}

bool output_open_scratch(Context *ctx, const char *path, Output *output) {
    if (!output_open(ctx, path, output))
        return false;
    unlink(output->temporary_path);
    release_memory(&output->temporary_path);
    return true;
}

bool output_read_back(Context *ctx, const Output *output, uint64_t offset, void *data,
                      size_t size) {
    return pread(fileno(output->stream), data, size, (off_t)offset) == (ssize_t)size ||
           fail(ctx, LUMAT_ERROR_FILE, "%s: cannot read back its scratch file", output->path);
}

bool output_write(Context *ctx, Output *output, const void *data, size_t size) {
    return size == 0 || fwrite(data, 1, size, output->stream) == size ||
           system_failure(ctx, output->path, "write");
}

bool output_seek(Context *ctx, Output *output, uint64_t offset) {
    return fseeko(output->stream, (off_t)offset, SEEK_SET) == 0 ||
           system_failure(ctx, output->path, "write");
}

/* Makes a new name outlast a power cut. */
static void sync_folder(Context *ctx, const char *path) {
    SCOPED_MEMORY char *folder = path_beside(ctx, path, ".");
    const int descriptor = folder ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

bool output_commit(Context *ctx, Output *output) {
    if (fflush(output->stream) != 0 || ferror(output->stream) ||
        fsync(fileno(output->stream)) != 0 || rename(output->temporary_path, output->path) != 0)
        return system_failure(ctx, output->path, "write");
    release_memory(&output->temporary_path);
    fclose(TAKE(output->stream));
    sync_folder(ctx, output->path);
    return true;
}

void output_discard(Output *output) {
    if (output->temporary_path && !output->worth_keeping)
        unlink(output->temporary_path);
    if (output->stream)
        fclose(output->stream);
    free(output->temporary_path);
    free(output->path);
    *output = (Output){0};
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

char *path_beside(Context *ctx, const char *file, const char *name) {
    const char *slash = strrchr(file, '/');
    const int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - file) : 0;
    return format_text(ctx, "%.*s%s", folder_length, file, name);
}
