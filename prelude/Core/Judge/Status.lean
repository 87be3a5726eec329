import Core.Judge.Audit

/-! Says which of a candidate's declarations are proved, for a report. It has no part in a verdict. -/

namespace Proofgate
open Lean

/-- Where a declaration stands. -/
inductive Status
  /-- The kernel has checked it and all that it rests on. -/
  | proved
  /-- Lean or the kernel refuses it; or it is a target, and states something else. -/
  | error
  /-- It has a `sorry` of its own, is an axiom, or is assumed. -/
  | admitted
  /-- It rests on these, which are not proved. -/
  | depends (culprits : Array Name)

/-- Has the walk take a constant for an axiom from now on, so that it shows in whatever rests on it. -/
private def blame (name : Name) : WalkM Unit :=
  modify fun walk => { walk with others := walk.others.put name #[name] }

/-- The status of one constant, and the kernel's environment with all of it that passes. -/
private def statusOf (lacks : Shapes.Lacks) (world : World) (renamed : Renamed) (env : KernelEnv) (name : Name) :
    WalkM (Status × KernelEnv) := do
  let faults (axioms : Array Name) := axioms.filter (!world.allows ·)
  let found ← try pure (some (faults (← axiomsUnder world name))) catch _ => pure none
  let mut env := env
  for decl in ← takeReached do
    if (faults (((← get).others.at? decl.name).getD #[])).isEmpty then
      env ← try replayOne lacks renamed #[] (0, 0) env decl catch _ => pure env
  let some found := found | return (.error, env)
  if found.contains `sorryAx || found.contains name then return (.admitted, env)
  if !found.isEmpty then return (.depends (found.map renamed.original), env)
  return (if (env.at? name).isSome then .proved else .error, env)

/--
The status of each declaration that the prover says was `written`, by its name, with
whether Lean refused it. The prover can make a status worse, and never better.
-/
def statuses (lacks : Shapes.Lacks) (problem : Problem) (case : Case) (written : Array (String × Bool)) :
    WalkM (Array Status) := do
  let (decls, renamed, table) ← must (openCase lacks problem case)
  let table := problem.targets.foldl (init := table) fun table target =>
    table.put target.val.name <| match bridge renamed table target with
      | .ok decl => decl
      | .error _ => .assuming target.val
  let denials : Array (Decl × ConstantVal) := if problem.task.mayDeny then problem.targets.filterMap (disproof? renamed) else #[]
  let world := problem.world (denials.foldl (fun table (decl, _) => table.put decl.name decl) table)
  -- A text that two names share stands for neither.
  let spelt := (problem.adopt decls).foldl (init := ({} : Map String (Option Name))) fun spelt decl =>
    let text := toString (shown decl.name)
    spelt.put text (if (spelt.at? text).isSome then none else some decl.name)
  let names : Array (Option Name) := written.map fun (text, _) => (spelt.at? text).getD none
  let isWritten (name : Name) := names.any fun own => (own.map (·.isPrefixOf name)).getD false
  for decl in Decl.since problem.imports problem.base ++ problem.own ++ renamed.decls do
    if decl.uses.contains `sorryAx && !world.allows decl.name && !isWritten (renamed.original decl.name) then
      blame decl.name
  let mut env := problem.base
  let mut found : Array Status := #[]
  for (name, _, refused) in names.toList.zip written.toList do
    let mut status := Status.error
    if let some name := name then
      let theirs := if (table.at? (renamed.name name)).isSome then renamed.name name else name
      unless refused do (status, env) ← statusOf lacks world renamed env theirs
      -- What bears the name of a target, or of its disproof, must be that.
      let claims := (problem.targets.map (·.val.name)).filter (shown · == shown name) ++
        denials.filterMap fun (claim, disproof) => if disproof.name == theirs then some claim.name else none
      for claim in claims do
        if status matches .proved then
          (status, env) ← statusOf lacks world renamed env claim
          if status matches .admitted then status := .error
      if problem.task.mayDeny && claims.isEmpty && problem.targets.any (disproofOf · == shown name) then status := .error
      if problem.assumed.contains theirs && !refused then status := .admitted
      else unless status matches .proved do blame theirs
    found := found.push status
  return found

end Proofgate
