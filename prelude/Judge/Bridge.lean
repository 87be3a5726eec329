import Judge.Rename

/-!
The declarations that tie a certificate to its problem. Their types are the
problem's own, and the kernel alone says whether they hold.
-/

namespace Proofgate
open Lean

/-- A guess at universe parameters, and the terms already looked at. -/
private abbrev GuessM := StateM (NameMap Level × Std.HashSet Expr)

/-- Notes what the parameters of `theirs` must be for it to equal `ours`. -/
private def matchLevels : (theirs ours : Level) → GuessM Unit
  | .param name, ours => modify fun (found, seen) =>
    (if found.contains name then found else found.insert name ours, seen)
  | .succ a, .succ b => matchLevels a b
  | _, _ => pure ()

/-- The same for terms, as far as they have one shape. -/
private partial def matchTerms (theirs ours : Expr) : GuessM Unit := do
  if !theirs.hasLevelParam || (← get).2.contains theirs then return
  modify fun (found, seen) => (found, seen.insert theirs)
  match theirs, ours.consumeMData with
  | .sort u, .sort v => matchLevels u v
  | .const a us, .const b vs => if a == b then (us.zip vs).forM fun (u, v) => matchLevels u v
  | .app a b, .app c d | .lam _ a b _, .lam _ c d _ | .forallE _ a b _, .forallE _ c d _
  | .letE _ a _ b _, .letE _ c _ d _ => matchTerms a c; matchTerms b d
  | _, _ => pure ()

/--
The candidate's constant at the problem's universes, which it may have renamed,
reordered or generalised. A bad guess can only make the kernel refuse.
-/
private def instanceFor (theirs ours : ConstantVal) : Expr :=
  let (_, found, _) := (matchTerms theirs.type ours.type).run ({}, {})
  .const theirs.name <| theirs.levelParams.mapIdx fun i name =>
    let alike := if ours.levelParams.contains name then some name else ours.levelParams[i]?
    (found.find? name <|> alike.map Level.param).getD .zero

/-- The problem's target, under its own name and type, proved by the candidate's. -/
def bridge (renamed : Renamed) (table : Table) (target : Target) : Except Refusal Decl := do
  let some decl := table[renamed.name target.name]?
    | refuse "target_missing" s!"{target.name} is not declared"
  let theirs ← match decl.kernel, target.isTheorem with
    | .thmDecl val, _ => pure val.toConstantVal
    | .defnDecl val, false => pure val.toConstantVal
    | .axiomDecl _, _ => refuse s!"axiom:{target.name}" s!"{target.name} is assumed, not proved"
    | _, _ => refuse "not_theorem" s!"{target.name} is not what the problem declares it as"
  let value := instanceFor theirs target.toConstantVal
  return { kernel := if target.isTheorem then .thmDecl { target.toConstantVal with value }
    else .defnDecl { target.toConstantVal with value, hints := .abbrev, safety := .safe } }

/--
`∀ p, p answer → p filling`, proved by the identity: the kernel accepts it only
if it finds the two equal. There is none if the certificate has no filling of
its own, for then the hole's name means the answer.
-/
def answerCheck (renamed : Renamed) (table : Table) (name : Name) (hole : ConstantVal) :
    Except Refusal (Option Decl) := do
  let some decl := table[renamed.name hole.name]? | return none
  let theirs ← match decl.kernel with
    | .defnDecl val => pure val.toConstantVal
    | .thmDecl val => pure val.toConstantVal
    | _ => refuse "answer_mismatch" s!"{hole.name} is not a definition"
  let predicate := Expr.forallE `x hole.type (.sort .zero) .default
  let ofAnswer := Expr.app (.bvar 0) (.const hole.name (hole.levelParams.map .param))
  let ofFilling := Expr.app (.bvar 1) (instanceFor theirs hole)
  return some { kernel := .thmDecl {
    name, levelParams := hole.levelParams
    type := .forallE `p predicate (.forallE `h ofAnswer ofFilling .default) .default
    value := .lam `p predicate (.lam `h ofAnswer (.bvar 0) .default) .default } }

end Proofgate
