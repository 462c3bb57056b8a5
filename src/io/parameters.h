/* The named parameters of an operator, as manifests record them: a JSON object of numbers and
 * words. Nothing is rebuilt from them. They tell a reader what was saved, and let an error say
 * which of them has changed. */
#ifndef IO_PARAMETERS_H
#define IO_PARAMETERS_H

#include "src/io/document.h"

enum { MAX_PARAMETERS = 24, PARAMETER_TEXT_BYTES = 24 };

struct parameter {
    char name[PARAMETER_TEXT_BYTES];
    char word[PARAMETER_TEXT_BYTES]; /* empty for a number */
    double number;
};

struct parameters {
    int count;
    struct parameter at[MAX_PARAMETERS];
};

void parameters_add_number(struct parameters *list, const char *name, double number);
void parameters_add_word(struct parameters *list, const char *name, const char *word);

/* NULL if the list has none of this name. */
const struct parameter *parameters_find(const struct parameters *list, const char *name);

/* Takes the numbers and words of a document's object, which may be missing. */
void parameters_get(struct node object, struct parameters *list);

/* NULL if memory runs out. */
json_t *parameters_pack(const struct parameters *list);

#endif
