/* Parts of the messages about files: see message.h. */
#include "src/io/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* A longer path loses its start, so that the cause still fits in the message. */
enum { LONGEST_PATH_SHOWN = 400 };

static const char *advice(int code)
{
    switch (code) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG:
    case ELOOP:
        return "; check the path";
    case EACCES:
    case EPERM:
    case EROFS:
        return "; check the permissions";
    case ENOSPC:
    case EDQUOT:
        return "; make room, or write elsewhere";
    case EFBIG:
        return "; raise the limit on file size, or write elsewhere";
    default:
        return "";
    }
}

bool message_from_system(struct error *error, const char *action, int code)
{
    return REFUSE(error, "cannot %s: %s%s", action, strerror(code), advice(code));
}

bool message_name_file(struct error *error, const char *path)
{
    if (error->status == STARMG_SUCCESS)
        return true;
    struct error cause = *error;
    size_t length = strlen(path);
    size_t cut = length > LONGEST_PATH_SHOWN ? length - LONGEST_PATH_SHOWN : 0;
    error->status = STARMG_SUCCESS;
    return error_set(error, cause.status, "%s%s: %s", cut ? "..." : "", path + cut, cause.message);
}

struct extents_name message_extents(const int dims[4])
{
    struct extents_name name;
    snprintf(name.text, sizeof name.text, "%dx%dx%dx%d", dims[0], dims[1], dims[2], dims[3]);
    return name;
}
