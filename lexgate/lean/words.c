/*
 * What the gate knows of Lean's vocabulary, Mathlib's included.  Which words
 * are banned is not decided here, but by a policy.  A word is listed if any
 * release from 4.9 on has it.
 */

#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "words.h"

#define SLOT_BITS 13

struct word_entry words[WORDS_MAX];

static uint16_t slots[1 << SLOT_BITS];
static unsigned count;

/* In the order of enum word. */
static const char named[] =
    "<name> <unclosed> interpolated-string #command other-command "
    "reserved-name +native #print-axioms "
    ":= @[ ` | [ , . # - ( |>. + `( "
    "abbrev add admit aesop all answer attr attribute axioms by #check "
    "class def deriving end example false import in include instance lemma "
    "local meta module mutual namespace native noncomputable open prelude "
    "#print priority private protected public scoped section set_option sorry "
    "theorem universe unsafe where with";

static const struct {
	uint32_t traits;
	const char *list;
} groups[] = {
	/* Lean's symbols of more than one ASCII character. */
	{ 0,
	    "!= !~> && &&& *... *...* *...< *...= *> ++ ,* ,*,? ,+ ,+,? -> .. "
	    "... ...* ...< ...= // /\\ :: ;* <$> <&&> <&> <* <*> <+: <- <-> "
	    "<... <...* <...< <...= <:+ <:+: <;> <<< <= <=< <| <|> <||> =/= "
	    "=<< == => =?= =~ >= >=> >> >>= >>> @& \\/ ^^ ^^^ |> || ||| ~> "
	    "~~~" },
	{ IS_OPENER, "( [ { @[ `( ⟨ ⦃ ⟦ ‹ ⌊ ⌈ ⟪" },
	{ IS_CLOSER, ") ] } ⟩ ⦄ ⟧ › ⌋ ⌉ ⟫" },
	{ IS_BINDER, "let letI let_fun let_delayed have haveI" },
	{ IS_BEFORE_TERM,
	    ":= : , = == ≠ → ↔ ∧ ∨ apply calc exact from if refine show then" },
	{ IS_FORMAT, "s! m! f!" },
	{ IS_MAYBE_FORMAT,
	    "dbg_trace println! throwError reportIssue! reportDbgIssue! "
	    "reportEMatchIssue!" },

	{ IS_WATCHED, "<name> @[ `( # deriving module prelude" },
	{ IS_MODIFIER,
	    "local meta noncomputable nonrec partial private protected public "
	    "scoped unsafe" },
	{ IS_COMMAND | IS_DECLARATION,
	    "abbrev axiom class coinductive def example inductive instance "
	    "irreducible_def opaque structure theorem" },
	{ IS_COMMAND | IS_DECLARATION | IS_SOFT, "lemma alias" },
	{ IS_COMMAND | IS_SCOPING,
	    "end include namespace omit open section set_option universe "
	    "variable" },
	{ IS_COMMAND,
	    "add_decl_doc assert_not_exists assert_not_imported attribute "
	    "export import mutual suppress_compilation variable? #check #print" },
	{ IS_COMMAND | IS_CODE | IS_NOTATION,
	    "binder_predicate declare_simp_like_tactic declare_syntax_cat "
	    "elab infix infixl infixr macro notation notation3 postfix prefix "
	    "syntax" },
	{ IS_COMMAND | IS_CODE,
	    "add_aesop_rules builtin_dsimproc builtin_dsimproc_decl "
	    "builtin_initialize builtin_simproc builtin_simproc_decl "
	    "builtin_simproc_pattern compile_def compile_inductive "
	    "declare_aesop_rule_sets declare_bitwise_int_theorems "
	    "declare_bitwise_uint_theorems declare_command_config_elab "
	    "declare_command_config_elab_legacy declare_config_elab "
	    "declare_config_elab_legacy declare_core_config_elab "
	    "declare_eval_bin declare_eval_bin_bitwise "
	    "declare_eval_bin_bool_pred declare_int_theorems "
	    "declare_sint_simprocs declare_term_config_elab "
	    "declare_uint_simprocs declare_uint_theorems def_eval_config_item "
	    "dsimproc dsimproc_decl elab_rules elab_stx_quot erase_aesop_rules "
	    "gen_injective_theorems init_quot initialize "
	    "initialize_simps_projections macro_rules norm_cast_add_elim "
	    "register_builtin_option register_error_explanation "
	    "register_grind_attr register_hint register_label_attr "
	    "register_linter_set register_option register_simp_attr "
	    "register_sym_dsimp register_sym_simp register_sym_simp_attr "
	    "register_tactic_tag register_try?_tactic run_cmd run_elab "
	    "run_meta show_panel_widgets simproc simproc_decl simproc_pattern "
	    "unif_hint unset_option with_weak_namespace" },
	{ IS_COMMAND | IS_MAYBE_RESERVED,
	    "assert_exists coinductive extend_docs grind_pattern include "
	    "library_note library_note2 omit proof_wanted seal unseal "
	    "unsuppress_compilation" },
	{ IS_COMMAND | IS_CODE | IS_MAYBE_RESERVED,
	    "assert_no_sorry builtin_cbv_simproc builtin_cbv_simproc_decl "
	    "builtin_cbv_simproc_pattern builtin_grind_propagator cbv_simproc "
	    "cbv_simproc_decl cbv_simproc_pattern count_heartbeats "
	    "deprecated_module deprecated_syntax docs_to_verso grind_annotated "
	    "grind_propagator guard_min_heartbeats init_grind_norm "
	    "initialize_simps_projections? lrat_proof mk_iff_of_inductive_prop "
	    "postprocess_traces recommended_spelling reprove reset_grind_attrs "
	    "set_library_suggestions set_premise_selector tactic_extension "
	    "test_extern unlock_limits whatsnew" },
	{ IS_MAYBE_RESERVED, "idbg meta public" },
	{ IS_BEFORE_NAME,
	    "∀ ∃ λ abbrev at def fun lemma namespace obtain open rcases rintro "
	    "specialize theorem unfold using" },
	{ IS_UNRESERVED,
	    "apply exact lemma obtain rcases refine rintro specialize unfold" },
	{ IS_COMMAND | IS_CODE | IS_HASH_PREFIX,
	    "#align_import #find_home #long_names #minimize_imports #noalign "
	    "#push_neg #redundant_imports #show_unused #unfold? "
	    "#check_assertions #check_failure #check_simp #check_tactic "
	    "#check_tactic_failure #discr_tree_key #discr_tree_simp_key "
	    "#dump_async_env_state #eval #eval! #exit #grind_lint #guard "
	    "#guard_expr #guard_msgs #guard_panic #import_path #info_trees "
	    "#reduce #show_deprecated_modules #synth #time #version #where "
	    "#widget #with_exporting "
	    "#adaptation_note #conv #count_heartbeats #explode #find #help "
	    "#html #instances #leansearch #lint #list_linters #loogle "
	    "#min_imports #moogle #norm_num #sample #simp #test #whnf" },
	{ IS_HASH_PREFIX, "#check #print" },

	{ IS_CODE,
	    "#command +native native interpolated-string unsafe partial "
	    "by_elab run_tac run_conv include_str dbg_trace idbg eval_expr "
	    "implemented_by extern csimp native_decide bv_decide bv_decide? "
	    "bv_check from_lrat trustCompiler plausible "
	    "slim_check polyrith unsafeIO unsafeEIO unsafeBaseIO unsafeCast "
	    "dbgTrace dbgTraceVal dbgSleep dbgStackTrace ofReduceBool "
	    "ofReduceNat reduceBool reduceNat" },
	{ IS_CODE | IS_ROOT, "Lean IO EIO BaseIO Void Runtime" },
	{ IS_LEMMA_NAMESPACE, "Lean.Grind Lean.Omega Lean.Order" },
	{ IS_ROOT, "_root_" },
	{ IS_NEVER_ACCEPTED,
	    "sorry admit sorryAx native_decide +native bv_decide bv_decide? "
	    "bv_check ofReduceBool ofReduceNat trustCompiler" },
	{ IS_SORRY, "sorry admit sorryAx stop" },
	{ IS_SAFE_ATTRIBUTE,
	    "aesop bound cases_eliminator coe congr continuity "
	    "default_instance deprecated elab_as_elim expose ext field_simps "
	    "fun_prop gcongr grind grind! grind? implicit_reducible "
	    "induction_eliminator inline instance instance_reducible "
	    "irreducible match_pattern measurability mono nolint norm_cast "
	    "push_cast reducible refl semireducible simp simps spec symm "
	    "to_additive trans" },
};

/* The slot of a word in the hash table, or the empty slot where it would go. */
static uint16_t *
slot_of(const char *s, size_t len)
{
	const unsigned char *u = (const unsigned char *)s;
	uint32_t h =
	    u[0] | u[len / 2] << 8 | u[len - 1] << 16 | (uint32_t)len << 24;

	for (h = h * 0x9e3779b1U >> (32 - SLOT_BITS);;
	     h = (h + 1) % nitems(slots))
		if (slots[h] == W_NONE ||
		    (words[slots[h]].len == len &&
			memcmp(words[slots[h]].text, s, len) == 0))
			return &slots[h];
}

uint16_t
word_find(const char *s, size_t len)
{
	return len > 0 ? *slot_of(s, len) : W_NONE;
}

/*
 * Add a word if it is new, and return its number; W_NONE if there is no room.
 */
unsigned
word_add(const char *s, size_t len)
{
	const char *dot;
	uint16_t *slot;
	unsigned root;

	if (len == 0 || len > WORD_LEN_MAX)
		return W_NONE;
	if (*(slot = slot_of(s, len)) != W_NONE)
		return *slot;
	if (count + 1 == WORDS_MAX)
		return W_NONE;
	*slot = (uint16_t)++count;
	words[count].text = need(strndup(s, len));
	words[count].len = (uint32_t)len;
	if ((dot = memchr(s, '.', len)) != NULL && dot > s &&
	    s[len - 1] != '.' &&
	    (root = word_add(s, (size_t)(dot - s))) != W_NONE)
		words[root].traits |= IS_ROOT;
	return *slot;
}

static void
add_list(const char *list, uint32_t traits)
{
	unsigned word;
	size_t len;

	for (; *list != '\0'; list += len + (list[len] == ' ')) {
		len = strcspn(list, " ");
		if ((word = word_add(list, len)) == W_NONE)
			abort();
		words[word].traits |= traits;
	}
}

void
words_init(void)
{
	size_t i;

	if (count > 0)
		return;
	add_list(named, 0);
	if (count + 1 != W_UNNAMED)
		abort();
	for (i = 0; i < nitems(groups); i++)
		add_list(groups[i].list, groups[i].traits);
}
