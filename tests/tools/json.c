/* json FILE [KEY...]
 *
 * For the shell tests. FILE must hold one JSON object and nothing else. Prints, as compact JSON,
 * the value that the keys and array indices lead to, and fails if there is none. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static json_t *member(const json_t *parent, const char *key)
{
    if (json_is_array(parent))
        return json_array_get(parent, strtoul(key, NULL, 10));
    return json_object_get(parent, key);
}

int main(int argc, char **argv)
{
    json_error_t error = {.text = "no object"};
    json_t *root = argc > 1 ? json_load_file(argv[1], JSON_REJECT_DUPLICATES, &error) : NULL;
    if (!json_is_object(root)) {
        fprintf(stderr, "json: %s\n", error.text);
        return EXIT_FAILURE;
    }
    json_t *value = root;
    for (int i = 2; i < argc; i++) {
        value = member(value, argv[i]);
        if (!value) {
            fprintf(stderr, "json: %s has no member %s\n", argv[1], argv[i]);
            return EXIT_FAILURE;
        }
    }
    json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_COMPACT);
    putchar('\n');
    json_decref(root);
    return EXIT_SUCCESS;
}
