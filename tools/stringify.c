/* Embeds a file in a C program as an array of bytes.
 *
 *     stringify --name SYMBOL [--root DIRECTORY] [--depfile FILE] INPUT OUTPUT
 *
 * OUTPUT defines `const unsigned char SYMBOL[]`, which ends with an added zero, and
 * `const size_t SYMBOL_size`, which does not count that zero. With --root, each #include "name" is
 * replaced by that file, found beside the including one or else under DIRECTORY. It is replaced
 * every time and whatever conditions surround it, so that templates and conditions are left to the
 * compiler that reads the result. Only the body of an include guard that is sure to be defined by
 * then is left out, or shared headers would multiply. */
#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEPTH = 64,
    MAX_GUARDS = 1024,
    NAME_BYTES = 128,
    PATH_BYTES = 4096,
    BYTES_PER_LINE = 24
};

/* A guard is an #ifndef whose next directive defines that name as nothing. */
typedef struct conditions {
    int depth;
    int dead_depth; /* of the guard whose body is being left out, or 0 */
    struct {
        size_t known_before;
        bool is_guard;
    } open[MAX_DEPTH];
    char tested[NAME_BYTES];            /* by the last directive, if that was an #ifndef */
    char known[MAX_GUARDS][NAME_BYTES]; /* guards defined on every path to this line */
    size_t known_count;
} conditions;

typedef struct embedder {
    const char *name, *root, *depfile_path, *input_path, *output_path;
    FILE *output, *depfile;
    size_t size;   /* bytes embedded so far */
    bool expanded; /* an include was replaced, so line numbers need correcting */
    conditions conditions;
} embedder;

typedef struct span {
    const char *at, *end;
} span;

static bool complain(const char *path, const char *cause)
{
    fprintf(stderr, "stringify: %s: %s\n", path, cause);
    return false;
}

/* Numbers rather than a string literal, whose length compilers limit. */
static void emit(embedder *e, span bytes)
{
    for (; bytes.at < bytes.end; bytes.at++) {
        const char *gap = e->size++ % BYTES_PER_LINE == 0 ? "\n" : "";
        fprintf(e->output, "%s%u,", gap, (unsigned)(unsigned char)*bytes.at);
    }
}

static void emit_text(embedder *e, const char *text)
{
    emit(e, (span){text, text + strlen(text)});
}

/* Makes build logs name the original file and line. */
static void emit_position(embedder *e, unsigned long line, const char *name)
{
    char directive[32];
    snprintf(directive, sizeof directive, "\n#line %lu \"", line);
    emit_text(e, directive);
    emit_text(e, name);
    emit_text(e, "\"\n");
}

static void write_make_path(FILE *depfile, const char *path)
{
    for (; *path; path++) {
        if (*path == ' ' || *path == '#')
            fputc('\\', depfile);
        if (*path == '$')
            fputc('$', depfile);
        fputc(*path, depfile);
    }
}

static char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    char *bytes = NULL;
    size_t capacity = 0;
    for (*size = 0; *size == capacity;) {
        capacity = 2 * capacity + 4096;
        char *grown = realloc(bytes, capacity);
        if (!grown)
            break;
        bytes = grown;
        *size += fread(bytes + *size, 1, capacity - *size, file);
    }
    if (ferror(file) || !feof(file)) {
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    return bytes;
}

/* Skips blanks and then `word`, if that is what follows. */
static bool take(span *text, const char *word)
{
    while (text->at < text->end && (*text->at == ' ' || *text->at == '\t'))
        text->at++;
    size_t length = strlen(word);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, word, length) != 0)
        return false;
    text->at += length;
    return true;
}

/* If the line is a quoted include, copies its name and leaves what follows it in `line`. */
static bool take_include(span *line, char name[PATH_BYTES])
{
    span rest = *line;
    if (!take(&rest, "#") || !take(&rest, "include") || !take(&rest, "\""))
        return false;
    const char *quote = memchr(rest.at, '"', (size_t)(rest.end - rest.at));
    if (!quote || quote - rest.at >= PATH_BYTES)
        return false;
    snprintf(name, PATH_BYTES, "%.*s", (int)(quote - rest.at), rest.at);
    line->at = quote + 1;
    return true;
}

static bool ends_branch(span line)
{
    return take(&line, "#") && (take(&line, "else") || take(&line, "elif") || take(&line, "endif"));
}

/* Copies the identifier that follows, or nothing if anything else shares the line with it. */
static void take_last_name(span *line, char name[NAME_BYTES])
{
    take(line, "");
    const char *start = line->at;
    while (line->at < line->end && (isalnum((unsigned char)*line->at) || *line->at == '_'))
        line->at++;
    int length = (int)(line->at - start);
    bool alone = take(line, "\n") || take(line, "\r") || take(line, "/*") || take(line, "//") ||
                 line->at == line->end;
    snprintf(name, NAME_BYTES, "%.*s", alone && length < NAME_BYTES ? length : 0, start);
}

static char *find_known(conditions *c, const char *name)
{
    for (size_t i = 0; i < c->known_count && *name; i++) {
        if (strcmp(c->known[i], name) == 0)
            return c->known[i];
    }
    return NULL;
}

static void open_condition(conditions *c, span rest)
{
    if (++c->depth < MAX_DEPTH) {
        c->open[c->depth].known_before = c->known_count;
        c->open[c->depth].is_guard = false;
    }
    if (c->dead_depth == 0 && take(&rest, "ndef"))
        take_last_name(&rest, c->tested);
    if (find_known(c, c->tested))
        c->dead_depth = c->depth;
}

/* What a branch defined is unknown after it, unless the branch is a guard's: that ran, now or
 * before. */
static void close_branch(conditions *c, bool last)
{
    if (c->dead_depth == c->depth)
        c->dead_depth = 0;
    if (c->depth < MAX_DEPTH && !(last && c->open[c->depth].is_guard)) {
        c->known_count = c->open[c->depth].known_before;
        c->open[c->depth].is_guard = false;
    }
    c->depth -= last && c->depth > 0;
}

/* Follows one line that starts outside a comment. */
static void follow_conditions(conditions *c, span line)
{
    span rest = line;
    if (!take(&rest, "#"))
        return;
    char tested[NAME_BYTES], name[NAME_BYTES];
    memcpy(tested, c->tested, NAME_BYTES);
    c->tested[0] = '\0';
    if (take(&rest, "if")) {
        open_condition(c, rest);
    } else if (ends_branch(line)) {
        close_branch(c, take(&rest, "endif"));
    } else if (c->dead_depth == 0 && take(&rest, "undef")) {
        take_last_name(&rest, name);
        char *known = find_known(c, name);
        if (known)
            *known = '\0';
    } else if (c->dead_depth == 0 && *tested && take(&rest, "define")) {
        take_last_name(&rest, name);
        if (strcmp(name, tested) != 0 || c->known_count == MAX_GUARDS || c->depth >= MAX_DEPTH)
            return;
        memcpy(c->known[c->known_count++], name, NAME_BYTES);
        c->open[c->depth].is_guard = true;
    }
}

static bool ends_in_comment(span line, bool in_comment)
{
    bool in_string = false;
    while (line.at < line.end) {
        if (in_comment && take(&line, "*/")) {
            in_comment = false;
        } else if (!in_comment && !in_string && take(&line, "/*")) {
            in_comment = true;
        } else if (!in_comment && !in_string && take(&line, "//")) {
            break;
        } else if (line.at < line.end) {
            char c = *line.at++;
            if (in_string && c == '\\' && line.at < line.end)
                line.at++;
            in_string ^= !in_comment && c == '"';
        }
    }
    return in_comment;
}

static bool exists(const char *path)
{
    FILE *file = fopen(path, "rb");
    return file && fclose(file) == 0;
}

static bool locate(const embedder *e, const char *includer, const char *name, char path[PATH_BYTES])
{
    const char *slash = strrchr(includer, '/');
    int directory = slash ? (int)(slash - includer) + 1 : 0;
    if (snprintf(path, PATH_BYTES, "%.*s%s", directory, includer, name) < PATH_BYTES &&
        exists(path))
        return true;
    return snprintf(path, PATH_BYTES, "%s/%s", e->root, name) < PATH_BYTES && exists(path);
}

static bool embed_file(embedder *e, const char *path, const char *name, int depth);

static bool embed_include(embedder *e, const char *includer, const char *name, int depth)
{
    char path[PATH_BYTES];
    e->expanded = true;
    if (!locate(e, includer, name, path)) {
        /* It may stand in a branch that only the host compiles. */
        emit_text(e, "#error cannot find the included file ");
        emit_text(e, name);
        return true;
    }
    if (depth == MAX_DEPTH)
        return complain(path, "includes itself, directly or through other files");
    emit_position(e, 1, name);
    return embed_file(e, path, name, depth + 1);
}

static bool embed_lines(embedder *e, span text, const char *path, const char *name, int depth)
{
    bool in_comment = false;
    for (unsigned long number = 1; text.at < text.end; number++) {
        const char *newline = memchr(text.at, '\n', (size_t)(text.end - text.at));
        span line = {text.at, newline ? newline + 1 : text.end};
        text.at = line.end;

        bool was_dead = e->conditions.dead_depth != 0;
        if (!in_comment)
            follow_conditions(&e->conditions, line);
        if (e->expanded && was_dead && e->conditions.dead_depth != 0) {
            in_comment = ends_in_comment(line, in_comment);
            continue;
        }

        char included[PATH_BYTES];
        if (!in_comment && take_include(&line, included)) {
            if (!embed_include(e, path, included, depth))
                return false;
            emit_position(e, number, name);
        }
        emit(e, line);

        /* A #line inside a branch that is not taken has no effect. */
        bool renumber = e->expanded && !in_comment && ends_branch(line);
        in_comment = ends_in_comment(line, in_comment);
        if (renumber && !in_comment && !memchr(line.at, '\\', (size_t)(line.end - line.at)))
            emit_position(e, number + 1, name);
    }
    return true;
}

static bool embed_file(embedder *e, const char *path, const char *name, int depth)
{
    size_t size = 0;
    char *bytes = read_file(path, &size);
    if (!bytes)
        return complain(path, strerror(errno));
    if (e->depfile) {
        fputs(" \\\n ", e->depfile);
        write_make_path(e->depfile, path);
    }
    bool ok = true;
    if (e->root)
        ok = embed_lines(e, (span){bytes, bytes + size}, path, name, depth);
    else
        emit(e, (span){bytes, bytes + size});
    free(bytes);
    return ok;
}

static bool write_source(embedder *e)
{
    if (e->depfile) {
        write_make_path(e->depfile, e->output_path);
        fputc(':', e->depfile);
    }
    fprintf(e->output, "/* Generated by stringify. */\n#include <stddef.h>\n");
    fprintf(e->output, "const unsigned char %s[] = {", e->name);
    const char *slash = strrchr(e->input_path, '/');
    bool ok = embed_file(e, e->input_path, slash ? slash + 1 : e->input_path, 0);
    fprintf(e->output, "0};\nconst size_t %s_size = sizeof %s - 1;\n", e->name, e->name);
    if (e->depfile)
        fputc('\n', e->depfile);
    return ok;
}

static bool open_output(FILE **file, const char *path)
{
    *file = path ? fopen(path, "wb") : NULL;
    return *file || !path || complain(path, strerror(errno));
}

static bool close_output(FILE *file, const char *path)
{
    if (!file)
        return true;
    bool written = !ferror(file);
    return (fclose(file) == 0 && written) || complain(path, "could not be written");
}

static bool parse_arguments(embedder *e, int argc, char **argv)
{
    int i = 1;
    for (; i + 2 < argc; i += 2) {
        if (strcmp(argv[i], "--name") == 0)
            e->name = argv[i + 1];
        else if (strcmp(argv[i], "--root") == 0)
            e->root = argv[i + 1];
        else if (strcmp(argv[i], "--depfile") == 0)
            e->depfile_path = argv[i + 1];
        else
            return false;
    }
    if (i + 2 != argc || !e->name)
        return false;
    e->input_path = argv[i];
    e->output_path = argv[i + 1];
    return true;
}

int main(int argc, char **argv)
{
    static embedder e;
    if (!parse_arguments(&e, argc, argv)) {
        fputs("usage: stringify --name SYMBOL [--root DIRECTORY] [--depfile FILE] INPUT OUTPUT\n",
              stderr);
        return 2;
    }
    bool ok = open_output(&e.output, e.output_path) && open_output(&e.depfile, e.depfile_path) &&
              write_source(&e);
    ok = close_output(e.output, e.output_path) && ok;
    ok = close_output(e.depfile, e.depfile_path) && ok;
    return ok ? 0 : 1;
}
