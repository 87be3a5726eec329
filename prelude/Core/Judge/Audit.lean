import Core.Judge.Bridge
import Core.Judge.Filling
import Core.Judge.Inline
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
  /-- Proofs that fillings equal their keys. They are checked like all else. -/
  evidence : Array Decl := #[]

/-- What is known of an accepted proof. -/
structure Approval where
  /-- The axioms of Lean's logic that it uses. -/
  axioms : Array Name
  /-- The problem's assumptions that it rests on. -/
  assumed : Array Name
  /-- Whether it disproves the target. -/
  negation : Bool
  /-- The declarations that had to hold. -/
  claims : Array Name
  /-- The prefix of the candidate's constants. -/
  root : Name
  /-- The kernel's environment, with all that it checked. -/
  env : KernelEnv

/-- A declaration that must hold, and the refusal if the kernel says that it does not. -/
structure Claim where
  /-- Its name in the table. -/
  name : Name
  /-- The refusal. -/
  refusal : Refusal

/--
Reads a certificate. Gives its declarations as they came, with the fillings of any
signatures; the same renamed; and a table of those and the problem's own.
-/
def openCase (lacks : Shapes.Lacks) (problem : Problem) (case : Case) : Except Refusal (Array Decl × Renamed × Table) := do
  let (decls, levelSize) ← readCertificate case.certificate
  -- The number is that of the fix in conf/advisories.
  if lacks 14838 && levelSize > Shapes.maxLevelSize then
    Shapes.refuseShape "a universe level" s!"it has over {Shapes.maxLevelSize} nodes as a tree"
  -- An assumption that the certificate only admits is the problem's own.
  let isAssumed (decl : Decl) := problem.assumed.contains decl.name &&
    (decl.kernel matches .axiomDecl _ || decl.uses.contains `sorryAx)
  let offered := (problem.adopt decls).filter (!isAssumed ·)
  -- What is dropped below is found by its name, so no two may have one.
  let _ ← offered.foldlM Table.add {}
  if problem.namesKey offered then refuse "answer_mismatch" "the proof refers to the expected answer"
  let repeatable := problem.repeatable
  let adopted := withOwnMatchers repeatable offered
  let fillings := if problem.inline.isEmpty then #[] else problem.targets.foldl (init := #[]) fun found target =>
    match adopted.find? (·.name == target.val.name) >>= (·.signature?) with
    | some theirs => found ++ Inline.fillings problem.inline [] target.val.type theirs.type
    | none => found
  if fillings.any (·.uses.contains Inline.stray) then
    refuse "answer_mismatch" "an answer uses a variable that the expected answer does not"
  let own ← (problem.own ++ case.evidence).foldlM Table.add {}
  let renamed := Renamed.of (← repeatable.foldlM Table.add {}) (.str `_proofgate.candidate case.nonce) (adopted ++ fillings)
  return (decls, renamed, ← renamed.decls.foldlM Table.add own)

/-- The table with what must hold: answers first, then targets. -/
private def assemble (problem : Problem) (renamed : Renamed) (table : Table) : Except Refusal (Table × Array Claim) := do
  let mut table := table
  let mut claims : Array Claim := #[]
  for hole in problem.holes do
    let name := Name.num `_proofgate.answer claims.size
    if let some decl ← answerCheck renamed table name hole then
      table ← table.add decl
      claims := claims.push { name, refusal :=
        { reasons := #["answer_mismatch"], detail := s!"{hole.name} is not the expected answer" } }
  for target in problem.targets do
    let name := target.val.name
    let (decl, theirs) ← match (if problem.task.mayDeny then disproof? renamed target else none) with
      | some (decl, theirs) => pure (decl, some theirs)
      | none => do
        if problem.task.goal == .disprove then refuse "target_missing" s!"the theorem {shown name}.disproof is not declared"
        pure (← bridge renamed table target, table.at? (renamed.name name) >>= (·.signature?))
    table ← table.add decl
    let detail := if decl.name == disproofName then s!"{shown name}.disproof does not deny the problem's statement"
      else s!"{name} does not prove the problem's statement"
    claims := claims.push { name := decl.name, refusal := {
      reasons := #["bridge_failed"], detail
      statements := decl.signature? >>= fun ours => theirs.map fun theirs => (ours.type, theirs.type) } }
  return (table, claims)

/-- With no problem to prove, all is audited but the axioms and programs that nothing uses. -/
private def selfStated (renamed : Renamed) : Except Refusal (Array Name) := do
  let isExample (name : Name) := exampleRoot.isPrefixOf (shown name)
  let isClaim (decl : Decl) := decl.kernel matches .thmDecl _ || isExample (renamed.original decl.name)
  let isDefinition (decl : Decl) := decl.isSafe && !(decl.kernel matches .axiomDecl _)
  unless renamed.decls.any isClaim do refuse "target_missing" "no theorem is declared"
  return (renamed.decls.filter fun decl => isClaim decl || isDefinition decl).map (·.name)

/-- The axioms under `roots`, which must all be `allowed`. -/
private def checkAxioms (world : World) (renamed : Renamed) (allowed : Name → Bool) (roots : Array Name) :
    WalkM (Array Name) := do
  let found ← try roots.foldlM (fun found root => return union found (← axiomsUnder world root)) #[]
    catch refusal => throw { refusal with detail := refusal.detail.replace s!"{renamed.root}." "" }
  let axioms := (found.map renamed.original).qsort Name.lt
  let extra := (found.filter (!allowed ·)).toList.take 16
  if extra.length == 0 then return axioms
  throw {
    reasons := extra.toArray.map fun name =>
      if name == `sorryAx then "sorry" else s!"axiom:{renamed.original name}"
    detail := s!"the proof rests on {extra.map renamed.original}"
    axioms }

/-- Has the kernel check one declaration. -/
def replayOne (lacks : Shapes.Lacks) (renamed : Renamed) (claims : Array Claim) (limits : Nat × Nat)
    (env : KernelEnv) (decl : Decl) : WalkM KernelEnv := do
  let isCandidates := renamed.root.isPrefixOf decl.name
  let name := renamed.original decl.name
  if isCandidates then
    if let some oddity := Shapes.oddity? lacks env decl then Shapes.refuseShape s!"{name}" oddity
  let checked ← (← get).check env (if isCandidates then limits else (0, 0)) decl
  match checked, claims.find? (·.name == decl.name) with
  | some env, _ => return env
  | none, some claim => throw claim.refusal
  | none, none => refuse "kernel_recheck_failed" s!"the kernel refuses {name}"

/-- Has the kernel check what the walk has reached since the last replay. -/
private def replay (lacks : Shapes.Lacks) (renamed : Renamed) (claims : Array Claim)
    (limits : Nat × Nat) (env : KernelEnv) : WalkM KernelEnv := do
  (← takeReached).foldlM (replayOne lacks renamed claims limits) env

/-- Refuses a filling that is not in its key's own words, or does not equal it. Neither refusal shows the key. -/
private def checkFound (lacks : Shapes.Lacks) (problem : Problem) (renamed : Renamed) (table : Table)
    (env : KernelEnv) (hole : ConstantVal) : WalkM KernelEnv := do
  let key := under keyRoot hole.name
  let check := foundCheck table hole
  let world := problem.world (← must (table.add check))
  let _ ← axiomsUnder world key
  let env ← replay lacks renamed #[] (0, 0) env
  unless Filling.keepsToKey problem env renamed.root (renamed.name hole.name) key do
    refuse "answer_mismatch" s!"{shown hole.name} uses a constant that the expected answer does not"
  try
    let _ ← checkAxioms world renamed world.allows #[check.name]
    replay lacks renamed #[] (0, 0) env
  catch _ => throw {
    reasons := #["answer_mismatch"], detail := s!"{shown hole.name} is not the expected answer"
    unequal := some (hole.name, env) }

/--
Decides a case.

Axioms are checked before replay because the kernel would run code for
`Lean.reduceBool`, which rests on one. Where the prover deferred the kernel,
the judge does what `lean` would have done: it checks unused declarations too,
and within the limits that the header's options set. If it cannot, it says
`kernel_recheck_failed`, and the worker has the prover make its own checks.
-/
def audit (lacks : Shapes.Lacks) (problem : Problem) (case : Case) : WalkM Approval := do
  if problem.task.goal == .statement then refuse "sorry" "only the statement was asked about"
  let (decls, renamed, table) ← must (openCase lacks problem case)
  let (table, claims) ← must (assemble problem renamed table)
  let world := problem.world table
  let roots ← if problem.targets.isEmpty then must (selfStated renamed) else pure (claims.map (·.name))
  let axioms ← checkAxioms world renamed world.allows roots
  let limits := if case.deferred then problem.limits else (0, 0)
  let mut env ← replay lacks renamed claims limits problem.base
  if case.deferred then
    try
      let rest := (renamed.decls.filter (·.isSafe)).map (·.name)
      let _ ← checkAxioms world renamed (fun name => world.allows name || name == `sorryAx) rest
      env ← replay lacks renamed claims limits env
    catch refusal => refuse "kernel_recheck_failed" refusal.detail
  if case.metaScan then must (metaScan problem decls)
  for target in problem.targets.filter (·.isProgram) do
    if let some oracle := Filling.oracle? problem env target.val.name then
      refuse "not_computable" s!"{shown target.val.name} must be a program, but it takes data from {oracle}"
  env ← problem.sought.foldlM (checkFound lacks problem renamed table) env
  return {
    axioms := axioms.filter allowedAxioms.contains, assumed := axioms.filter problem.assumed.contains
    negation := claims.any (·.name == disproofName)
    claims := roots ++ problem.sought.map (foundName ·.name), root := renamed.root, env }

end Proofgate
