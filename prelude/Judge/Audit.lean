import Judge.Axioms
import Judge.Bridge
import Judge.MetaScan
import Judge.Reader

/-! The judge: the only code that can accept a proof. -/

namespace Proofgate
open Lean

/-- What the judge is asked. -/
structure Case where
  /-- The prover's certificate. -/
  certificate : String
  /-- Makes the prefix for its constants one that the prover cannot know. -/
  nonce : String
  /-- Whether the prover says that it left some kernel checks undone. -/
  deferred : Bool
  /-- Whether the policy forbids metaprograms. -/
  metaScan : Bool

/-- A declaration that must hold, and the refusal if the kernel says that it does not. -/
private structure Claim where
  /-- Its name in the table. -/
  name : Name
  /-- The reason code. -/
  reason : String
  /-- For people. -/
  detail : String

/-- An audit in progress. -/
abbrev AuditM := EStateM Refusal Walk

/-- Runs a pure check. -/
private def must : Except Refusal α → AuditM α
  | .ok value => return value
  | .error refusal => throw refusal

/-- Everything that may be replayed, and what must be: answers first, then targets. -/
private def assemble (problem : Problem) (renamed : Renamed) :
    Except Refusal (Table × Array Claim) := do
  let mut table ← (problem.own ++ renamed.decls).foldlM Table.add {}
  let mut claims := #[]
  for hole in problem.holes do
    let name := (`_proofgate.answer).num claims.size
    let some decl ← answerCheck renamed table name hole | continue
    table ← table.add decl
    claims := claims.push ⟨name, "answer_mismatch", s!"{hole.name} is not the expected answer"⟩
  for target in problem.targets do
    table ← table.add (← bridge renamed table target)
    claims := claims.push
      ⟨target.name, "bridge_failed", s!"{target.name} does not prove the problem's statement"⟩
  return (table, claims)

/-- With no problem to prove, all is audited but the axioms and programs that nothing uses. -/
private def selfStated (renamed : Renamed) : Except Refusal (Array Name) := do
  let isExample (name : Name) := exampleRoot.isPrefixOf (privateToUserName (renamed.original name))
  let isClaim (decl : Decl) := decl.kernel matches .thmDecl _ || decl.names.any isExample
  let isDefinition (decl : Decl) := decl.isSafe && !(decl.kernel matches .axiomDecl _)
  unless renamed.decls.any isClaim do refuse "target_missing" "no theorem is declared"
  return (renamed.decls.filter fun decl => isClaim decl || isDefinition decl).map (·.names.head!)

/-- The axioms under `roots`, which must all be allowed. -/
private def checkAxioms (problem : Problem) (renamed : Renamed) (table : Table)
    (roots : Array Name) : AuditM (Array Name) := do
  let found ← try roots.foldlM (fun found root => union found <$> axiomsUnder problem.base table root) #[]
    catch refusal => throw { refusal with detail := refusal.detail.replace s!"{renamed.root}." "" }
  let axioms := (found.map renamed.original).qsort Name.lt
  let extra := (found.filter (!allowedAxioms.contains ·)).take 16
  if extra.isEmpty then return axioms
  throw {
    reasons := extra.map fun name =>
      if name == ``sorryAx then "sorry" else s!"axiom:{renamed.original name}"
    detail := s!"the proof rests on {extra.toList.map renamed.original}"
    axioms }

/-- Has the kernel check what the walk has reached since the last replay. -/
private def replay (renamed : Renamed) (claims : Array Claim) (limits : Nat × Nat)
    (env : Kernel.Environment) : AuditM Kernel.Environment := do
  let order ← modifyGet fun walk => (walk.order, { walk with order := #[] })
  order.foldlM (init := env) fun env decl => do
    let name := decl.names.head!
    let claim := claims.find? (·.name == name)
    match Compat.check env (if claim.isSome then (0, 0) else limits) decl.kernel, claim with
    | .ok env, _ => return env
    | .error _, some claim => refuse claim.reason claim.detail
    | .error _, none =>
      refuse "kernel_recheck_failed" s!"the kernel refuses {renamed.original name}"

/--
Decides a case, and returns the axioms that an accepted proof uses.

Axioms are checked before replay because the kernel would run code for
`Lean.reduceBool`, which rests on one. Where the prover deferred the kernel,
the judge does what `lean` would have done: it checks unused declarations too,
and within the limits that the header's options set.
-/
def audit (problem : Problem) (case : Case) : AuditM (Array Name) := do
  let decls ← must (readCertificate case.certificate)
  let renamed := Renamed.of problem ((`_proofgate.candidate).str case.nonce) decls
  let (table, claims) ← must (assemble problem renamed)
  let roots ← if problem.targets.isEmpty then must (selfStated renamed) else pure (claims.map (·.name))
  let axioms ← checkAxioms problem renamed table roots
  let limits := if case.deferred then problem.limits else (0, 0)
  let env ← replay renamed claims limits problem.base
  if case.deferred then
    let rest := (renamed.decls.filter (·.isSafe)).map (·.names.head!)
    try discard (checkAxioms problem renamed table rest)
    catch refusal => refuse "kernel_recheck_failed" refusal.detail
    discard (replay renamed claims limits env)
  if case.metaScan then must (metaScan problem decls)
  return axioms

end Proofgate
