import Core.Judge.Bridge
import Core.Judge.MetaScan
import Core.Judge.Reader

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
  /-- The refusal. -/
  refusal : Refusal

/-- Everything that may be replayed, and what must be: answers first, then targets. -/
private def assemble (problem : Problem) (own : Table) (renamed : Renamed) :
    Except Refusal (Table × Array Claim) := do
  let mut table ← renamed.decls.foldlM Table.add own
  let mut claims : Array Claim := #[]
  for hole in problem.holes do
    let name := Name.num `_proofgate.answer claims.size
    if let some decl ← answerCheck renamed table name hole then
      table ← table.add decl
      claims := claims.push { name, refusal :=
        { reasons := #["answer_mismatch"], detail := s!"{hole.name} is not the expected answer" } }
  for target in problem.targets do
    let name := target.val.name
    let theirs := table.at? (renamed.name name) >>= (·.signature?)
    table ← table.add (← bridge renamed table target)
    claims := claims.push { name, refusal := {
      reasons := #["bridge_failed"], detail := s!"{name} does not prove the problem's statement"
      statements := theirs.map fun theirs => (target.val.type, theirs.type) } }
  return (table, claims)

/-- With no problem to prove, all is audited but the axioms and programs that nothing uses. -/
private def selfStated (renamed : Renamed) : Except Refusal (Array Name) := do
  let isExample (name : Name) := exampleRoot.isPrefixOf ((privateToUserName? name).getD name)
  let isClaim (decl : Decl) := decl.kernel matches .thmDecl _ || isExample (renamed.original decl.name)
  let isDefinition (decl : Decl) := decl.isSafe && !(decl.kernel matches .axiomDecl _)
  unless renamed.decls.any isClaim do refuse "target_missing" "no theorem is declared"
  return (renamed.decls.filter fun decl => isClaim decl || isDefinition decl).map (·.name)

/-- The axioms under `roots`, which must all be `allowed`. -/
private def checkAxioms (world : World) (renamed : Renamed) (allowed roots : Array Name) :
    WalkM (Array Name) := do
  let found ← try roots.foldlM (fun found root => return union found (← axiomsUnder world root)) #[]
    catch refusal => throw { refusal with detail := refusal.detail.replace s!"{renamed.root}." "" }
  let axioms := (found.map renamed.original).qsort Name.lt
  let extra := (found.filter (!allowed.contains ·)).toList.take 16
  if extra.length == 0 then return axioms
  throw {
    reasons := extra.toArray.map fun name =>
      if name == `sorryAx then "sorry" else s!"axiom:{renamed.original name}"
    detail := s!"the proof rests on {extra.map renamed.original}"
    axioms }

/-- Has the kernel check what the walk has reached since the last replay. -/
private def replay (lacks : Shapes.Lacks) (renamed : Renamed) (claims : Array Claim)
    (limits : Nat × Nat) (env : KernelEnv) : WalkM KernelEnv := do
  let order ← modifyGet fun walk => (walk.order, { walk with order := #[] })
  order.foldlM (init := env) fun env decl => do
    let isCandidates := renamed.root.isPrefixOf decl.name
    let shown := renamed.original decl.name
    if isCandidates then
      if let some oddity := Shapes.oddity? lacks env decl then Shapes.refuseShape s!"{shown}" oddity
    match env.check (if isCandidates then limits else (0, 0)) decl.kernel, claims.find? (·.name == decl.name) with
    | some env, _ => return env
    | none, some claim => throw claim.refusal
    | none, none => refuse "kernel_recheck_failed" s!"the kernel refuses {shown}"

/--
Decides a case, and returns the axioms that an accepted proof uses.

Axioms are checked before replay because the kernel would run code for
`Lean.reduceBool`, which rests on one. Where the prover deferred the kernel,
the judge does what `lean` would have done: it checks unused declarations too,
and within the limits that the header's options set. If it cannot, it says
`kernel_recheck_failed`, and the worker has the prover make its own checks.
-/
def audit (lacks : Shapes.Lacks) (problem : Problem) (case : Case) : WalkM (Array Name) := do
  let (decls, levelSize) ← must (readCertificate case.certificate)
  -- The number is that of the fix in conf/advisories.
  if lacks 14838 && levelSize > Shapes.maxLevelSize then
    Shapes.refuseShape "a universe level" s!"it has over {Shapes.maxLevelSize} nodes as a tree"
  let own ← must (problem.own.foldlM Table.add {})
  let renamed := Renamed.of own (.str `_proofgate.candidate case.nonce) <|
    withOwnMatchers problem.own (problem.adopt decls)
  let (table, claims) ← must (assemble problem own renamed)
  let world : World := { table, base := problem.base, imports := problem.imports }
  let roots ← if problem.targets.isEmpty then must (selfStated renamed) else pure (claims.map (·.name))
  let axioms ← checkAxioms world renamed allowedAxioms roots
  let limits := if case.deferred then problem.limits else (0, 0)
  let env ← replay lacks renamed claims limits problem.base
  if case.deferred then
    try
      let rest := (renamed.decls.filter (·.isSafe)).map (·.name)
      let _ ← checkAxioms world renamed (allowedAxioms.push `sorryAx) rest
      let _ ← replay lacks renamed claims limits env
    catch refusal => refuse "kernel_recheck_failed" refusal.detail
  if case.metaScan then must (metaScan problem decls)
  return axioms

end Proofgate
