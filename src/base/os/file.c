#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool system_failure(Context *ctx, const char *path, const char *action) {
    return fail(ctx, LUMAT_ERROR_FILE, "%s: cannot %s: %s", path, action, strerror(errno));
}

bool has_signature_at(Bytes bytes, size_t offset, const char *signature) {
    const size_t length = strlen(signature);
    return bytes.size >= offset + length && memcmp(bytes.data + offset, signature, length) == 0;
}

bool has_signature(Bytes bytes, const char *signature) {
    return has_signature_at(bytes, 0, signature);
}

static bool map_descriptor(Context *ctx, const char *path, int descriptor, Bytes *bytes,
                           struct timespec *modified) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return system_failure(ctx, path, "read");
    *modified = status.st_mtim;
    if (!check_unclaimed(ctx, path, &status))
        return false;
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

bool file_map_watched(Context *ctx, const char *path, Bytes *bytes, FileWatch *watch) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    watch->stream = descriptor >= 0 ? fdopen(descriptor, "rb") : NULL;
    return watch->stream ? map_descriptor(ctx, path, descriptor, bytes, &watch->modified)
                         : system_failure(ctx, path, "open");
}

void file_watch_close(FileWatch *watch) {
    if (watch->stream)
        fclose(TAKE(watch->stream));
}

bool check_unchanged(Context *ctx, const char *path, Bytes bytes, const FileWatch *watch) {
    struct stat now;
    return !watch->stream ||
           (fstat(fileno(watch->stream), &now) == 0 && (size_t)now.st_size == bytes.size &&
            now.st_mtim.tv_sec == watch->modified.tv_sec &&
            now.st_mtim.tv_nsec == watch->modified.tv_nsec) ||
           fail(ctx, LUMAT_ERROR_FILE, "%s: the file was changed while it was open; open it again",
                path);
}

bool file_map(Context *ctx, const char *path, Bytes *bytes) {
    SCOPED(file_watch_close) FileWatch watch = {0};
    return file_map_watched(ctx, path, bytes, &watch);
}

void file_unmap(Bytes *bytes) {
    if (bytes->data)
        munmap((void *)bytes->data, bytes->size);
    *bytes = (Bytes){0};
}

/* The file at the end need not exist. For free(). */
static char *follow_links(Context *ctx, const char *path) {
    enum { MOST_LINKS = 40 };
    SCOPED_MEMORY char *place = copy_text(ctx, path);
    for (int links = 0; place && links < MOST_LINKS; links++) {
        char next[PATH_MAX] = "";
        if (readlink(place, next, sizeof next - 1) < 0)
            return TAKE(place);
        SCOPED_MEMORY char *link = TAKE(place);
        place = path_beside(ctx, link, next);
    }
    if (place)
        record_failure(ctx, LUMAT_ERROR_FILE, "%s: cannot write: %s", path, strerror(ELOOP));
    return NULL;
}

/* Before anything is written, so that a private file is never readable by others. Its owner must
 * still be able to resume. */
static void take_mode(const Output *output, mode_t extra) {
    struct stat older;
    if (stat(output->target, &older) != 0)
        return;
    const bool has_group = fchown(fileno(output->stream), (uid_t)-1, older.st_gid) == 0;
    fchmod(fileno(output->stream), (older.st_mode & (has_group ? 0777 : 0707)) | extra);
}

static bool name_output(Context *ctx, const char *path, Output *output) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail(ctx, LUMAT_ERROR_FILE, "%s: cannot write: it is %s", path,
                    S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    output->path = copy_text(ctx, path);
    output->target = output->path ? follow_links(ctx, path) : NULL;
    return output->target != NULL;
}

/* The lock's holder may have given the file its final name meanwhile. */
static bool is_in_use(int descriptor, const char *path) {
    struct stat opened, named;
    return (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
           fstat(descriptor, &opened) != 0 || stat(path, &named) != 0 ||
           opened.st_ino != named.st_ino;
}

bool output_reopen(Context *ctx, const char *path, Output *output) {
    SCOPED_MEMORY char *temporary_path =
        name_output(ctx, path, output) ? format_text(ctx, "%s.unfinished", output->target) : NULL;
    if (!temporary_path)
        return false;
    const int descriptor = open(temporary_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "r+b") : NULL;
    if (!output->stream)
        return system_failure(ctx, path, "write");
    if (is_in_use(descriptor, temporary_path))
        return fail(ctx, LUMAT_ERROR_FILE, "%s: another job is writing it", path);
    take_mode(output, S_IRUSR | S_IWUSR);
    output->temporary_path = TAKE(temporary_path);
    return true;
}

uint64_t stream_size(FILE *stream) {
    struct stat file;
    return fstat(fileno(stream), &file) == 0 ? (uint64_t)file.st_size : 0;
}

bool stream_cut(FILE *stream, uint64_t offset) {
    return fseeko(stream, (off_t)offset, SEEK_SET) == 0 &&
           ftruncate(fileno(stream), (off_t)offset) == 0;
}

bool output_cut(Context *ctx, Output *output, uint64_t offset) {
    return stream_cut(output->stream, offset) || system_failure(ctx, output->path, "write");
}

bool output_open(Context *ctx, const char *path, Output *output) {
    if (!name_output(ctx, path, output))
        return false;
    for (unsigned attempt = 0;; attempt++) {
        char name[64];
        snprintf(name, sizeof name, ".lumat-%ld-%u.part", (long)getpid(), attempt);
        SCOPED_MEMORY char *temporary_path = path_beside(ctx, output->target, name);
        if (!temporary_path)
            return false;
        output->stream = fopen(temporary_path, "w+bxe");
        if (output->stream) {
            take_mode(output, 0);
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

bool output_write_at(Context *ctx, const Output *output, uint64_t offset, Bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t written = pwrite(fileno(output->stream), bytes.data + done, bytes.size - done,
                                       (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return system_failure(ctx, output->path, "write");
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool output_map(Context *ctx, const Output *output, size_t size, Bytes *bytes) {
    const void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, fileno(output->stream), 0);
    if (data == MAP_FAILED)
        return system_failure(ctx, output->path, "read back its scratch file");
    *bytes = (Bytes){data, size};
    return true;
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
    take_mode(output, 0);
    /* A stream does not keep why an fprintf() failed, so one more byte asks the system again. */
    errno = EIO;
    if (ferror(output->stream))
        fputc('\n', output->stream);
    if (fflush(output->stream) != 0 || ferror(output->stream) ||
        fsync(fileno(output->stream)) != 0 || rename(output->temporary_path, output->target) != 0)
        return system_failure(ctx, output->path, "write");
    release_memory(&output->temporary_path);
    fclose(TAKE(output->stream));
    sync_folder(ctx, output->target);
    return true;
}

void output_discard(Output *output) {
    if (output->temporary_path && !output->worth_keeping)
        unlink(output->temporary_path);
    if (output->stream)
        fclose(output->stream);
    free(output->temporary_path);
    free(output->target);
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

void file_forget(Bytes part) {
    const size_t before = (uintptr_t)part.data % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)(part.data - before), before + part.size, MADV_DONTNEED);
}

FILE *stream_in_memory(void) { return fdopen(memfd_create("lumat", MFD_CLOEXEC), "w+b"); }
