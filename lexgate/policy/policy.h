/* A policy, as read from its file; see proofgate-policy(5). */

#ifndef POLICY_H
#define POLICY_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/hash.h"
#include "../lean/words.h"

#define OPTIONS_MAX 128

enum setting {
	SET_HEADER,
	SET_SIGNATURE,
	SET_TARGET,
	SET_SYNTAX,
	SET_META_SCAN,
	SETTINGS
};

/* The values of settings.  Only "header" has all three. */
enum level {
	LEVEL_UNSET,
	LEVEL_STRICT,
	LEVEL_ANY,
	LEVEL_LOOSE
};

enum rule {
	RULE_UNSET,
	RULE_BAN,
	RULE_ALLOW
};

struct option_rule {
	char name[WORD_LEN_MAX + 1]; /* a final "*" stands for anything */
	uint64_t max;		     /* 0: no limit */
	bool only_off;		     /* it may only be set to false */
};

struct policy {
	char name[sizeof("./") + NAME_MAX];
	char path[PATH_MAX]; /* empty if it was loaded by name */
	char hash[HASH_SIZE];
	uint8_t levels[SETTINGS];
	uint8_t word[WORDS_MAX];  /* an enum rule for each word */
	uint8_t under[WORDS_MAX]; /* ... and for the names in its namespace */
	bool attribute[WORDS_MAX];
	bool any_attribute;
	bool has_bans; /* of a word, an attribute or an option */
	struct option_rule options[OPTIONS_MAX];
	unsigned noptions;
	struct policy *relaxed, *open; /* for hints; NULL within those two */
};

/* By name in conf/, or by path.  Exits on a mistake. */
struct policy *policy_load(const char *);
const struct option_rule *policy_option(const struct policy *, const char *);
bool pattern_matches(const char *, const char *);

#endif
