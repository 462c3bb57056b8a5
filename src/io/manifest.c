/* manifest.json: see manifest.h. */
#include "src/io/manifest.h"

#include "src/io/message.h"
#include "src/io/names.h"

#include <stdio.h>
#include <string.h>

const char *const manifest_file_names[SAVED_FILES] = {"X.npy", "Y.npy", "V.npy", "Xinv.npy",
                                                      "Yhat.npy"};

static const char axis_names[] = "xyzt";

static bool get_axes(struct node object, const char *key, unsigned *axes)
{
    const char *names = json_string_value(json_object_get(object.json, key));
    if (!names || names[strspn(names, axis_names)])
        return document_refuse(object, key, "a string of the letters x, y, z and t");
    for (int axis = 0; axis < 4; axis++)
        *axes |= strchr(names, axis_names[axis]) ? 1U << axis : 0;
    return true;
}

static bool get_coarsening(struct node root, struct manifest_coarsening *coarsening)
{
    int kind = 0;
    coarsening->is_known = json_object_get(root.json, "coarsening");
    const bool got = !coarsening->is_known ||
                     (document_get_choice(root, "coarsening", coarsening_names, &kind) &&
                      document_get_real(root, "mu_factor", &coarsening->mu_factor) &&
                      get_axes(root, "truncated_axes", &coarsening->truncated_axes));
    coarsening->kind = kind;
    return got;
}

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
               get_coarsening(root, &manifest->coarsening) && get_checksums(root, manifest);
    manifest->precision = precision;
    parameters_get(document_member(root, "fine_operator"), &manifest->fine_operator);
    return got;
}

const struct document_kind manifest_kind = {.format = "starmg-coarse-operator",
                                            .version = 1,
                                            .fix = "restore it, or " MANIFEST_BYPASS,
                                            .parse = get_members,
                                            .size = sizeof(struct manifest)};

static void list_files(const void *content, struct listing *listing)
{
    const struct manifest *manifest = content;
    listing->count = SAVED_FILES;
    for (int i = 0; i < SAVED_FILES; i++) {
        struct listed_file *file = &listing->file[i];
        snprintf(file->name.text, sizeof file->name.text, "%s", manifest_file_names[i]);
        file->listed = manifest->file[i].listed;
        file->crc = manifest->file[i].crc;
    }
}

const struct saved_format manifest_directory = {MANIFEST_NAME, &manifest_kind, list_files};

static json_t *pack_axes(unsigned axes)
{
    char names[sizeof axis_names] = "";
    for (int axis = 0, used = 0; axis < 4; axis++)
        if (axes >> axis & 1)
            names[used++] = axis_names[axis];
    return json_string(names);
}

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
    const struct manifest_coarsening *coarsening = &manifest->coarsening;
    json_t *members = json_pack(
        "{so si ss sf sf sb sf ss sf so so so so}", "dims", document_extents(manifest->dims), "N",
        manifest->vectors, "precision", precision_names[manifest->precision], "kappa",
        manifest->kappa, "mu", manifest->mu, "symmetric", manifest->symmetric, "twist",
        manifest->twist, "coarsening", coarsening_names[coarsening->kind], "mu_factor",
        coarsening->mu_factor, "truncated_axes", pack_axes(coarsening->truncated_axes),
        "fine_operator", parameters_pack(&manifest->fine_operator), "block",
        document_extents(manifest->block), "crc32", pack_checksums(manifest));
    if (!manifest->file[SAVED_V].listed)
        json_object_del(members, "block");
    if (!coarsening->is_known) {
        json_object_del(members, "coarsening");
        json_object_del(members, "mu_factor");
        json_object_del(members, "truncated_axes");
    }
    return document_format(&manifest_kind, members);
}
