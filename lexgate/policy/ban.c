/*
 * Check the candidate's own words.  Refuse those that the policy bans, and
 * under any policy note those that could run code.
 */

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "proofgate.h"
#include "review.h"

#define UNSURE " (found in the raw text, since Lean may read it otherwise)"

/* Options that change how hard Lean tries or what it prints, and no more. */
static const char *const harmless_options[] = { "maxHeartbeats", "maxRecDepth",
	"synthInstance.*", "exponentiation.threshold", "tactic.hygienic",
	"autoImplicit", "relaxedAutoImplicit", "pp.*", "linter.*",
	"backward.*" };

/* A stretch of the code, and whether it is a token or only raw text. */
struct place {
	uint32_t from, to;
	bool raw;
};

static struct place
place_of(const struct token *t)
{
	return (struct place){ t->at, token_end(t), false };
}

static void
ban(struct review *r, struct place at, const char *name, const char *what)
{
	char reason[sizeof(r->findings->reason)], text[QUOTE_SIZE];

	snprintf(reason, sizeof(reason), "banned:%s",
	    excerpt(text, name, strlen(name)));
	refuse(r, reason, at.from, at.to, "%s`%s` is banned by the %s policy%s",
	    what, text, r->policy->name, at.raw ? UNSURE : "");
}

static void
ban_word(struct review *r, struct place at, unsigned word)
{
	ban(r, at, words[word].text, "");
	r->never_accepted |= !at.raw && word_is(word, IS_NEVER_ACCEPTED);
}

static void
check_word(struct review *r, struct place at, unsigned word)
{
	r->runs_code |= word_is(word, IS_CODE) != 0;
	if (r->policy->word[word] == RULE_BAN)
		ban_word(r, at, word);
}

/* A command that the policy does not name falls under a rule for its kind. */
static void
check_command(struct review *r, struct place at, unsigned word)
{
	const uint8_t *rules = r->policy->word;
	const char *text = r->code.text + at.from;
	char name[QUOTE_SIZE];

	r->runs_code |= word_is(word, IS_CODE) != 0;
	if (word == W_HASH_COMMAND) {
		if (rules[word] == RULE_BAN &&
		    rules[word_find(text, at.to - at.from)] != RULE_ALLOW)
			ban(r, at, excerpt(name, text, at.to - at.from), "");
	} else if (rules[word] == RULE_BAN ||
	    (rules[word] == RULE_UNSET &&
		rules[*text == '#' ? W_HASH_COMMAND : W_OTHER_COMMAND] ==
		    RULE_BAN))
		ban_word(r, at, word);
}

/*
 * Check a name, however it is escaped.  Of its namespaces, the longest that has
 * a rule decides.
 */
static void
check_name(struct review *r, struct place at)
{
	char name[WORD_LEN_MAX + 1];
	unsigned banned = W_NONE, word;
	size_t len, n;
	bool code = false;
	uint8_t rule;

	len = name_plain(r->code.text + at.from, at.to - at.from, name);
	if (name_is_reserved(name))
		check_word(r, at, W_RESERVED);
	for (n = 1; n <= len; n++) {
		if (n < len && name[n] != '.')
			continue;
		/* «end» and the like are how a keyword is made a name. */
		word = word_find(name, n);
		if (word_is(word, IS_COMMAND | IS_MODIFIER))
			continue;
		rule = n < len ? r->policy->under[word] : r->policy->word[word];
		if (rule != RULE_UNSET)
			banned = rule == RULE_BAN ? word : W_NONE;
		if (word_is(word, IS_CODE | IS_LEMMA_NAMESPACE))
			code = word_is(word, IS_CODE);
	}
	r->runs_code |= code;
	if (banned != W_NONE)
		ban_word(r, at, banned);
}

/* The limit that a numeral sets; UINT64_MAX for 0 or for any other token. */
static uint64_t
limit_of(const struct lean *s, const struct token *t)
{
	const char *p = s->text + t->at, *end = p + t->len;
	uint64_t base = 10, value = 0;

	if (t->kind != K_NUMBER)
		return UINT64_MAX;
	if (t->len > 2 && p[0] == '0' && isalpha((unsigned char)p[1])) {
		base = (p[1] | ' ') == 'b' ? 2 : (p[1] | ' ') == 'o' ? 8 : 16;
		p += 2;
	}
	for (; p < end; p++) {
		if (*p == '_')
			continue;
		if (value > UINT64_MAX / 32)
			return UINT64_MAX;
		value = value * base + (uint64_t)(*p & 15) + (*p > '9' ? 9 : 0);
	}
	return value > 0 ? value : UINT64_MAX;
}

static void
check_option(struct review *r, const struct token *t)
{
	char name[WORD_LEN_MAX + 1], text[QUOTE_SIZE];
	const struct option_rule *rule;
	bool harmless = false;
	size_t i, len;

	len = name_plain(r->code.text + t[1].at, t[1].len, name);
	for (i = 0; i < nitems(harmless_options); i++)
		harmless |= pattern_matches(harmless_options[i], name);
	r->runs_code |= !harmless;
	if ((rule = policy_option(r->policy, name)) == NULL)
		refuse(r, "banned:set_option", t->at, token_end(t + 1),
		    "the option `%s` is banned by the %s policy",
		    excerpt(text, name, len), r->policy->name);
	else if (rule->only_off && t[2].word != W_FALSE)
		refuse(r, "banned:set_option", t->at, token_end(t + 2),
		    "the %s policy allows `%s` only to be false",
		    r->policy->name, excerpt(text, name, len));
	else if (rule->max > 0 && limit_of(&r->code, t + 2) > rule->max)
		refuse(r, "banned:set_option", t->at, token_end(t + 2),
		    "the %s policy allows `%s` only from 1 to %llu",
		    r->policy->name, excerpt(text, name, len),
		    (unsigned long long)rule->max);
}

static void
check_attribute(struct review *r, const struct token *t)
{
	char name[WORD_LEN_MAX + 1];
	unsigned word;

	t += t->word == W_LOCAL || t->word == W_SCOPED || t->word == W_MINUS;
	if (t->kind == K_END)
		return;
	word = word_find(name, name_plain(r->code.text + t->at, t->len, name));
	r->runs_code |= !word_is(word, IS_SAFE_ATTRIBUTE);
	if (!r->policy->any_attribute && !r->policy->attribute[word])
		ban(r, place_of(t), name, "the attribute ");
}

/* Check a list of attributes, from its opening bracket. */
static void
check_attributes(struct review *r, const struct token *t)
{
	unsigned depth = 1, list = 1;

	check_attribute(r, ++t);
	for (; t->kind != K_END && depth > 0; t++) {
		if (t->word == W_ATTRIBUTES || t->word == W_ATTRIBUTE) {
			/*
			 * check_token() reaches a nested list later; stopping
			 * here keeps the time linear.
			 */
			check_attribute(r, t);
			return;
		}
		depth += word_is(t->word, IS_OPENER) != 0;
		depth -= word_is(t->word, IS_CLOSER) != 0;
		/* Mathlib's "(attr := a, b)" is a list too. */
		if (t->word == W_ASSIGN && t[-1].word == W_ATTR)
			list = depth;
		if ((t->word == W_COMMA && depth <= list) ||
		    t[-1].word == W_ATTR)
			check_attribute(r, t + 1);
	}
}

/* "f #word" is most likely a term, but could be a library's #command. */
static bool
may_be_command(const struct token *t)
{
	return t[1].kind == K_NAME && t[1].len > 3 && token_touches(t + 1) &&
	    !word_is(t[-1].word, IS_BEFORE_TERM) &&
	    (t[-1].kind != K_SYMBOL || word_is(t[-1].word, IS_CLOSER));
}

static void
check_token(struct review *r, const struct token *t)
{
	struct place at = place_of(t);

	if (t->marks & T_JUST_NAME) {
		r->runs_code |= word_is(t->word, IS_CODE) != 0;
		return;
	}
	switch (t->word) {
	case W_COMPOUND_NAME:
		check_name(r, at);
		return;
	case W_HASH:
		r->runs_code |= may_be_command(t);
		return;
	case W_HASH_COMMAND:
		at.to = token_end(t + 1);
		check_command(r, at, t->word);
		return;
	case W_NATIVE:
		if ((t[-1].word == W_PLUS && token_touches(t)) ||
		    (t[1].word == W_ASSIGN && !word_is(t[-1].word, IS_BINDER)))
			check_word(r, at, W_PLUS_NATIVE);
		break;
	case W_PRINT:
		if (t[1].word == W_AXIOMS &&
		    r->policy->word[W_PRINT_AXIOMS] == RULE_ALLOW)
			return;
		break;
	case W_SET_OPTION:
		check_option(r, t);
		break;
	case W_ATTRIBUTES:
		check_attributes(r, t);
		break;
	case W_ATTRIBUTE:
		if (t[1].word == W_BRACKET)
			check_attributes(r, t + 1);
		break;
	}
	if (t->marks & T_HEAD ||
	    word_is(t->word, IS_COMMAND | IS_SOFT) == IS_COMMAND)
		check_command(r, at, t->word);
	else
		check_word(r, at, t->word);
}

/* Check a word found in raw text, where its arguments cannot be known. */
static void
check_raw_word(struct review *r, const char *p, const char *end)
{
	const char *text = r->code.text;
	struct place at = { (uint32_t)(p - text), (uint32_t)(end - text),
		true };
	unsigned word = word_find(p, (size_t)(end - p));

	if (name_is_reserved(p))
		check_word(r, at, W_RESERVED);
	else if (word == W_SET_OPTION && policy_option(r->policy, "") == NULL)
		ban_word(r, at, word);
	else if (word_is(word, IS_COMMAND | IS_SOFT) == IS_COMMAND)
		check_command(r, at, word);
	else
		check_word(r, at, word == W_NATIVE ? W_PLUS_NATIVE : word);
}

static bool
is_letter(char c)
{
	return isalpha((unsigned char)c) || c == '_';
}

/*
 * Where the lexer is in doubt, check every word that Lean might read in the
 * text, except the token at "skip", which is checked already.  A word can begin
 * inside a run of letters only if the run may be the tail of a numeral, an
 * escape or a symbol.
 */
static void
check_raw(struct review *r, uint32_t from, uint32_t to, uint32_t skip)
{
	const char *text = r->code.text, *p = text + from, *end = p, *after;
	const char *limit = text + to + WORD_LEN_MAX;
	bool anywhere = false;
	unsigned word;
	size_t n;

	for (; p < text + to && r->count < FINDINGS_MAX; p++) {
		if (p == text || !is_letter(p[-1]))
			anywhere = p > text &&
			    (isdigit((unsigned char)p[-1]) ||
				(unsigned char)p[-1] >= 0x80 ||
				strchr("#'\\~", p[-1]) != NULL);
		else if (!anywhere && is_letter(*p))
			continue;
		if (p == text + skip)
			continue;
		from = (uint32_t)(p - text);
		if (*p == '#' && (after = scan_hash_command(p, &word)) != NULL)
			check_command(r,
			    (struct place){
				from, (uint32_t)(after - text), true },
			    word);
		else if (p[0] == '@' && p[1] == '[' &&
		    !r->policy->any_attribute)
			ban(r, (struct place){ from, from + 2, true },
			    "attribute", "");
		else if (name_start(p) > 0) {
			for (end = end > p ? end : p;
			     end < limit && (n = name_rest(end)) > 0;)
				end += n;
			check_raw_word(r, p, end);
		}
	}
}

/* Returns whether the text from here on must be scanned raw as well. */
static bool
check_doubt(struct review *r, const struct token *t)
{
	r->runs_code = true;
	if (r->problem != NULL && r->problem->has_doubt &&
	    t->marks & T_FROM_PROBLEM)
		return false;
	if (t->marks & T_GLUED && r->policy->levels[SET_SYNTAX] == LEVEL_STRICT)
		refuse(r, "parse_error", t->at, token_end(t) + 1,
		    "a comment opener touches this symbol, and could be read "
		    "as part of it; put a space between them");
	return true;
}

void
check_bans(struct review *r)
{
	const struct lean *s = &r->code;
	const struct command *c;
	const struct token *t;
	bool doubt = false;
	uint32_t i;

	r->runs_code = r->problem != NULL && r->problem->verso;
	for (i = 0; i < s->ncommands; i++) {
		if ((c = s->commands + i)->outer != i || c->blank)
			continue;
		r->runs_code |= c->word == W_NONE && c->paired_with == NONE;
		/* A repeated check may run what the candidate defines. */
		r->runs_code |=
		    c->paired_with != NONE && command_is_check(s, c);
		for (t = s->tokens + c->first; t < s->tokens + c->end; t++) {
			if (!doubt && !(t->marks & (T_NOTABLE | T_DOUBT)))
				continue;
			if (t->marks & T_DOUBT)
				doubt |= check_doubt(r, t);
			if (!(t->marks & T_FROM_PROBLEM))
				check_token(r, t);
			if (doubt && r->policy->has_bans)
				check_raw(r,
				    t->marks & T_FROM_PROBLEM ? token_end(t) :
								t->at,
				    t[1].at, t->at);
		}
	}
}
