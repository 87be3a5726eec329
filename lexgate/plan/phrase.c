/*
 * The names of tactics are not reserved, so these lists are only hints.  They
 * choose how a continuation is laid out, and never what is refused.
 */

#include <string.h>

#include "phrase.h"

/* Of Lean, Batteries and Mathlib; none is also a well-known constant. */
static const char tactics[] =
    " · abel abel_nf ac_rfl aesop aesop? all_goals and_intros any_goals apply "
    "apply? apply_fun apply_rules assumption assumption_mod_cast bound "
    "bv_decide bv_omega by_cases by_cases! by_contra by_contra! case case' "
    "cases cases' cbv change choose classical clear constructor continuity "
    "contradiction contrapose contrapose! conv conv_lhs conv_rhs convert "
    "convert_to delta done dsimp erw exact exact? exact_mod_cast exacts "
    "exfalso exists ext1 field_simp filter_upwards fin_cases first focus "
    "fun_cases fun_induction fun_prop gcongr generalize grind induction "
    "induction' infer_instance injection injections interval_cases intro "
    "intros iterate lia linarith linear_combination measurability "
    "native_decide next nlinarith noncomm_ring norm_cast norm_num norm_num1 "
    "nth_rewrite nth_rw obtain omega positivity push_cast push_neg qify "
    "rcases refine refine' rename_i repeat repeat' replace revert rewrite "
    "rify ring_nf rintro rotate_left rotate_right rw rwa set simp simp! simp? "
    "simp_all simp_all! simp_arith simp_rw simpa skip solve solve_by_elim "
    "specialize split split_ifs subst subst_vars tauto try unfold use wlog "
    "zify ";

/* These are tactics when nothing follows, and may be functions otherwise. */
static const char bare_tactics[] = " congr decide ext left right ring symm ";

static const char either[] =
    " absurd calc congr decide ext funext have haveI if left let letI match "
    "nofun nomatch open rfl right ring set_option show suffices symm trans "
    "trivial ";

static const char terms[] = " by fun λ ⟨ ‹ @ ";
static const char connectives[] =
    " at else from generalizing in only then using with ";
static const char openers[] =
    " by => · do all_goals any_goals classical focus repeat repeat' try ";
static const char endings[] =
    " where termination_by termination_by? decreasing_by partial_fixpoint ";

static bool
is_in(const char *list, const struct lean *s, const struct token *t)
{
	char word[32];

	if (t->kind == K_STRING || t->len + 2 >= sizeof(word))
		return false;
	word[0] = ' ';
	memcpy(mempcpy(word + 1, s->text + t->at, t->len), " ", 2);
	return strstr(list, word) != NULL;
}

bool
phrase_is(const struct lean *s, const struct token *t, const char *word)
{
	return t->len == strlen(word) &&
	    memcmp(s->text + t->at, word, t->len) == 0;
}

static bool
is_bare(const struct lean *s, const struct token *t)
{
	return t[1].marks & T_LINE_START || is_in(" ; <;> + at ", s, t + 1);
}

enum phrase
phrase_at(const struct lean *s, const struct token *t)
{
	if (is_in(tactics, s, t) ||
	    (is_in(bare_tactics, s, t) && is_bare(s, t)))
		return P_TACTIC;
	if (is_in(either, s, t))
		return P_EITHER;
	if (is_in(terms, s, t) || t->kind == K_NUMBER || t->kind == K_STRING ||
	    (t->kind == K_NAME && memchr(s->text + t->at, '.', t->len) != NULL))
		return P_TERM;
	if (t->kind == K_NAME)
		return is_in(connectives, s, t) ? P_NOTHING : P_UNKNOWN;
	return is_in(" ( { . ", s, t) ? P_UNKNOWN : P_NOTHING;
}

/* The token after the next "word" outside brackets, or the proof's end. */
static uint32_t
after_next(const struct lean *s, uint32_t i, const char *word)
{
	while (i < s->commands[0].end && !phrase_is(s, s->tokens + i, word))
		i = skip_brackets(s, i);
	return i + (i < s->commands[0].end);
}

/*
 * The token that shows whether a proof is a term or tactics.  That is its
 * first, unless it is "open ... in", "set_option ... in" or "match": then it is
 * the first of what they hold, passing over arms such as a lone "rfl".
 */
uint32_t
phrase_deciding_token(const struct lean *s)
{
	const struct token *t = s->tokens;
	enum phrase phrase;
	uint32_t i = 0;

	while (s->ncommands > 0 && i < s->commands[0].end) {
		phrase = phrase_at(s, t + i);
		if (phrase == P_TACTIC || phrase == P_TERM)
			return i;
		if (t[i].word == W_OPEN || t[i].word == W_SET_OPTION)
			i = after_next(s, i, "in");
		else if (phrase_is(s, t + i, "match") ||
		    (i > 0 && t[i + 1].word == W_BAR))
			i = after_next(s, i, "=>");
		else
			return phrase == P_NOTHING ? 0 : i;
	}
	return 0;
}

/* Do tactics with a column of their own follow it? */
bool
phrase_opens_block(const struct lean *s, const struct token *t)
{
	return is_in(openers, s, t) ||
	    (t->word == W_DOT && t->marks & T_LINE_START);
}

/* Must the tactic go on after this token? */
bool
phrase_wants_more(const struct lean *s, const struct token *t)
{
	return word_is(t->word, IS_BEFORE_TERM) || is_in(connectives, s, t) ||
	    is_in(" <;> <| $ + - / ^ < ≤ > ≥ ▸ ↦ ", s, t);
}

bool
phrase_ends_proof(const struct lean *s, const struct token *t)
{
	return is_in(endings, s, t);
}
