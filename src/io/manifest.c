/* manifest.json: see manifest.h. */
#include "src/io/manifest.h"

#include "src/io/message.h"

const char *const manifest_file_names[SAVED_FILES] = {"X.npy", "Y.npy", "V.npy", "Xinv.npy",
                                                      "Yhat.npy"};

static const char *const precision_names[] = {"double", "single", "half", "quarter", NULL};

static bool get_checksums(struct node root, struct manifest *manifest)
{
    struct node checksums = document_member(root, "crc32");
    for (int i = 0; i < SAVED_FILES; i++) {
        const json_t *entry = json_object_get(checksums.json, manifest_file_names[i]);
        if (!entry && i != SAVED_X && i != SAVED_Y)
            continue;
        if (!document_to_crc(entry, &manifest->file[i].crc))
            return REFUSE(root.error, "\"crc32\" has no valid checksum for %s; %s",
                          manifest_file_names[i], root.kind->fix);
        manifest->file[i].listed = true;
    }
    return true;
}

static bool get_members(struct node root, void *content)
{
    struct manifest *manifest = content;
    int precision = 0;
    bool got = document_get_extents(root, "dims", manifest->dims) &&
               document_get_int(root, "N", 1, STARMG_MAX_VECTORS, &manifest->vectors) &&
               document_get_choice(root, "precision", precision_names, &precision) &&
               document_get_real(root, "kappa", &manifest->kappa) &&
               document_get_real(root, "mu", &manifest->mu) &&
               document_get_flag(root, "symmetric", &manifest->symmetric) &&
               document_get_real(root, "twist", &manifest->twist) &&
               (!json_object_get(root.json, "block") ||
                document_get_extents(root, "block", manifest->block)) &&
               get_checksums(root, manifest);
    manifest->precision = precision;
    return got;
}

const struct document_kind manifest_kind = {.format = "starmg-coarse-operator",
                                            .version = 1,
                                            .fix = "restore it, or " MANIFEST_BYPASS,
                                            .parse = get_members,
                                            .size = sizeof(struct manifest)};

static json_t *pack_checksums(const struct manifest *manifest)
{
    json_t *checksums = json_object();
    for (int i = 0; i < SAVED_FILES; i++)
        if (manifest->file[i].listed &&
            json_object_set_new(checksums, manifest_file_names[i],
                                document_crc(manifest->file[i].crc)) != 0) {
            json_decref(checksums);
            return NULL;
        }
    return checksums;
}

char *manifest_format(const struct manifest *manifest)
{
    json_t *members =
        json_pack("{so si ss sf sf sb sf so so}", "dims", document_extents(manifest->dims), "N",
                  manifest->vectors, "precision", precision_names[manifest->precision], "kappa",
                  manifest->kappa, "mu", manifest->mu, "symmetric", manifest->symmetric, "twist",
                  manifest->twist, "block", document_extents(manifest->block), "crc32",
                  pack_checksums(manifest));
    if (!manifest->file[SAVED_V].listed)
        json_object_del(members, "block");
    return document_format(&manifest_kind, members);
}
