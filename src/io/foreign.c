/* Files that get passed by mistake: see foreign.h. */
#include "src/io/foreign.h"

#include "src/io/message.h"

static const struct {
    const char *magic;
    const char *explanation;
} mistakes[] = {
    {"\x1f\x8b", "is compressed with gzip; unpack it with gunzip"},
    {"BZh", "is compressed with bzip2; unpack it with bunzip2"},
    {"\3757zXZ", "is compressed with xz; unpack it with unxz"},
    {"\x28\xb5\x2f\xfd", "is compressed with zstd; unpack it with unzstd"},
    {"PK\x03\x04", "is a zip or .npz archive; unzip it, or save one array with numpy.save"},
    {"\x89HDF", "is an HDF5 file; save the array in it with numpy.save"},
    {"version https://git-lfs", "is a git-lfs pointer; fetch the data with git lfs pull"},
    {"/annex/objects/", "is a git-annex pointer; fetch the data with git annex get"},
    {"<!DOCTYPE", "is a web page; download the raw file instead"},
    {"<!doctype", "is a web page; download the raw file instead"},
    {"<html", "is a web page; download the raw file instead"},
    {"\xff\xfe", "was saved as UTF-16 text, which ruins binary data; copy the original again"},
    {"\xfe\xff", "was saved as UTF-16 text, which ruins binary data; copy the original again"},
};

bool foreign_refuse(struct text start, const char *expected, struct error *error)
{
    if (start.length == 0)
        return REFUSE(error, "is empty; copy it again");
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        if (text_starts_with(start, mistakes[i].magic))
            return REFUSE(error, "%s", mistakes[i].explanation);
    return REFUSE(error, "is not %s; check the path, and that the copy is whole", expected);
}
