/* Reading policies. */

#include <bsd/stdlib.h>
#include <bsd/string.h>
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "base/list.h"
#include "cli/conf.h"
#include "policy.h"

#define BLANKS " \t"
#define BASES_MAX 8

struct reader {
	struct policy *policy;
	struct hash hash;
	const char *path; /* of the file being read */
	unsigned depth;
	bool begun;
};

/* Each value is at the index of its level. */
static const struct {
	const char *key;
	const char *values[LEVEL_LOOSE + 1];
	const char *usage;
} settings[SETTINGS] = {
	[SET_HEADER] = { "header", { NULL, "exact", "any", "loose" },
	    "must be exact, loose or any" },
	[SET_SIGNATURE] = { "signature", { NULL, "exact", "defeq" },
	    "must be exact or defeq" },
	[SET_TARGET] = { "target", { NULL, "plain", "any" },
	    "must be plain or any" },
	[SET_SYNTAX] = { "syntax", { NULL, "clear", "any" },
	    "must be clear or any" },
	[SET_META_SCAN] = { "meta-scan", { NULL, "yes", "no" },
	    "must be yes or no" },
};

static int read_policy(struct reader *, const char *);

bool
pattern_matches(const char *pattern, const char *name)
{
	size_t len = strlen(pattern);

	if (pattern[len - 1] == '*')
		return strncmp(pattern, name, len - 1) == 0;
	return strcmp(pattern, name) == 0;
}

/* The last rule that matches an option; NULL if the option is not allowed. */
const struct option_rule *
policy_option(const struct policy *p, const char *name)
{
	unsigned i;

	for (i = p->noptions; i-- > 0;)
		if (pattern_matches(p->options[i].name, name))
			return &p->options[i];
	return NULL;
}

static const char *
take_option(struct policy *p, const char *value)
{
	struct option_rule *o = &p->options[p->noptions];
	size_t len = strcspn(value, BLANKS);
	const char *error = NULL;

	if (p->noptions == OPTIONS_MAX)
		return "too many options; end a name in * to cover several";
	if (len > WORD_LEN_MAX)
		return "the name is too long";
	memcpy(o->name, value, len);
	value += len + strspn(value + len, BLANKS);
	o->only_off = strcmp(value, "false") == 0;
	if (*value != '\0' && !o->only_off)
		o->max = (uint64_t)strtonum(value, 1, LLONG_MAX, &error);
	p->noptions++;
	return error != NULL ? "the limit must be a positive number, or false" :
			       NULL;
}

/*
 * Take the words of a "ban" or "allow" line, or with RULE_UNSET of "attribute".
 */
static const char *
take_words(struct policy *p, const char *s, enum rule rule)
{
	unsigned word;
	size_t len;
	bool under;

	for (; *s != '\0'; s += len + strspn(s + len, BLANKS)) {
		len = strcspn(s, BLANKS);
		if (rule == RULE_UNSET && len == 1 && *s == '*') {
			p->any_attribute = true;
			continue;
		}
		under = len > 2 && memcmp(s + len - 2, ".*", 2) == 0;
		if (memchr(s, '*', under ? len - 2 : len) != NULL)
			return "a * may only follow a namespace, as in Lean.*";
		if (len == 1 && *s == '#')
			return "a comment needs a line of its own";
		if ((word = word_add(s, under ? len - 2 : len)) == W_NONE)
			return "too many words, or one that is too long";
		if (rule == RULE_UNSET)
			p->attribute[word] = true;
		else
			p->word[word] = rule;
		if (rule == RULE_BAN)
			words[word].traits |= IS_WATCHED;
		if (under) {
			p->under[word] = rule;
			words[word].traits |= IS_ROOT;
		}
	}
	return NULL;
}

/*
 * Find a policy's file: by name in conf/ (returns 0), or else as a path from
 * the first "len" bytes of "folder" (returns 1).  -1 after a warning.
 */
static int
locate(char path[PATH_MAX], const char *name, const char *folder, int len)
{
	char given[PATH_MAX];

	if (strchr(name, '/') == NULL) {
		snprintf(path, PATH_MAX, "%s", own_file("conf", name));
		if (*name != '\0' && access(path, F_OK) == 0)
			return 0;
	}
	if (snprintf(given, sizeof(given), "%.*s%s", *name == '/' ? 0 : len,
		folder, name) < PATH_MAX &&
	    realpath(given, path) != NULL)
		return 1;
	warn("policy %s (name strict, relaxed, open or a file)", name);
	return -1;
}

static const char *
take_base(struct reader *r, const char *name)
{
	const char *own = r->path;
	char path[PATH_MAX];
	int status;

	if (r->begun)
		return "must come before every other setting";
	if (r->depth == BASES_MAX)
		return "policies are based on one another in a circle";
	if (locate(path, name, own, (int)(strrchr(own, '/') + 1 - own)) == -1)
		return "no such policy";
	r->depth++;
	status = read_policy(r, path);
	r->depth--;
	r->path = own;
	return status == -1 ? "that policy cannot be used" : NULL;
}

static const char *
take_line(void *arg, const char *key, const char *value)
{
	struct reader *r = arg;
	size_t i, level;

	if (*value == '\0')
		return "needs a value";
	if (strcmp(key, "base") == 0)
		return take_base(r, value);
	r->begun = true;
	hash_field(&r->hash, key, strlen(key));
	hash_field(&r->hash, value, strlen(value));
	if (strcmp(key, "ban") == 0)
		return take_words(r->policy, value, RULE_BAN);
	if (strcmp(key, "allow") == 0)
		return take_words(r->policy, value, RULE_ALLOW);
	if (strcmp(key, "attribute") == 0)
		return take_words(r->policy, value, RULE_UNSET);
	if (strcmp(key, "option") == 0)
		return take_option(r->policy, value);
	for (i = 0; i < SETTINGS; i++) {
		if (strcmp(key, settings[i].key) != 0)
			continue;
		for (level = LEVEL_STRICT; level <= LEVEL_LOOSE; level++)
			if (settings[i].values[level] != NULL &&
			    strcmp(value, settings[i].values[level]) == 0) {
				r->policy->levels[i] = (uint8_t)level;
				return NULL;
			}
		return settings[i].usage;
	}
	return "unknown setting; see proofgate-policy(5)";
}

static int
read_policy(struct reader *r, const char *path)
{
	r->path = path;
	return conf_read(path, take_line, r);
}

static struct policy *
load(const char *name)
{
	struct policy *p = need(calloc(1, sizeof(*p)));
	struct reader r = { .policy = p };
	char path[PATH_MAX];
	int by_path;
	size_t i;

	words_init();
	hash_init(&r.hash);
	if ((by_path = locate(path, name, "", 0)) == -1 ||
	    read_policy(&r, path) == -1)
		exit(EXIT_USAGE);
	for (i = 0; i < SETTINGS; i++)
		if (p->levels[i] == LEVEL_UNSET)
			errx(EXIT_USAGE,
			    "%s: %s is not set; to change single settings, "
			    "begin with the line \"base strict\"",
			    path, settings[i].key);
	hash_end(&r.hash, p->hash);
	p->has_bans = memchr(p->word, RULE_BAN, sizeof(p->word)) != NULL ||
	    !p->any_attribute || policy_option(p, "") == NULL;
	strlcpy(p->name, strrchr(path, '/') + 1, sizeof(p->name));
	if (by_path)
		strlcpy(p->path, path, sizeof(p->path));
	return p;
}

/* Has it a shipped policy's name, and other settings? */
static bool
is_namesake(const struct policy *p)
{
	return p->path[0] != '\0' &&
	    (strcmp(p->name, "strict") == 0 ||
		strcmp(p->name, "relaxed") == 0 ||
		strcmp(p->name, "open") == 0) &&
	    strcmp(p->hash, load(p->name)->hash) != 0;
}

/* Exits on a mistake. */
struct policy *
policy_load(const char *name)
{
	struct policy *p = load(name);

	if (is_namesake(p))
		strlcpy(p->name, format("./%s", p->name), sizeof(p->name));
	p->relaxed = load("relaxed");
	p->open = load("open");
	return p;
}
