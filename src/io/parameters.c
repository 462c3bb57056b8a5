/* An operator's parameters in a manifest: see parameters.h. */
#include "src/io/parameters.h"

#include <stdio.h>
#include <string.h>

/* What does not fit can only come from an edited manifest, and is left out. */
static void add(struct parameters *list, const char *name, const char *word, double number)
{
    if (list->count == MAX_PARAMETERS || strlen(name) >= PARAMETER_TEXT_BYTES ||
        strlen(word) >= PARAMETER_TEXT_BYTES)
        return;
    struct parameter *added = &list->at[list->count++];
    snprintf(added->name, sizeof added->name, "%s", name);
    snprintf(added->word, sizeof added->word, "%s", word);
    added->number = number;
}

void parameters_add_number(struct parameters *list, const char *name, double number)
{
    add(list, name, "", number);
}

void parameters_add_word(struct parameters *list, const char *name, const char *word)
{
    add(list, name, word, 0);
}

const struct parameter *parameters_find(const struct parameters *list, const char *name)
{
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->at[i].name, name) == 0)
            return &list->at[i];
    return NULL;
}

void parameters_get(struct node object, struct parameters *list)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object.json, name, value) {
        if (json_is_string(value))
            parameters_add_word(list, name, json_string_value(value));
        else if (json_is_number(value))
            parameters_add_number(list, name, json_number_value(value));
    }
}

json_t *parameters_pack(const struct parameters *list)
{
    json_t *object = json_object();
    for (int i = 0; i < list->count; i++) {
        const struct parameter *p = &list->at[i];
        if (json_object_set_new(object, p->name,
                                *p->word ? json_string(p->word) : json_real(p->number)) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}
