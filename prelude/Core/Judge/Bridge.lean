import Core.Judge.Rename

/-!
The declarations that tie a certificate to its problem. Their types are the
problem's own, and the kernel alone says whether they hold.
-/

namespace Proofgate
open Lean

/-- A guess at universe parameters, and the terms already looked at. -/
private abbrev GuessM := StateM (Map Name Level × Map Expr Unit)

/-- Notes what the parameters of `theirs` must be for it to equal `ours`. -/
private partial def matchLevels (theirs ours : Level) : GuessM Unit :=
  match theirs, ours with
  | .param name, _ => modify fun (found, seen) =>
    (if (found.at? name).isSome then found else found.put name ours, seen)
  | .succ a, .succ b => matchLevels a b
  | _, _ => pure ()

/-- The same for terms, as far as they have one shape. -/
private partial def matchTerms (theirs ours : Expr) : GuessM Unit := do
  if let .mdata _ inner := ours then return ← matchTerms theirs inner
  if !theirs.hasLevelParam || ((← get).2.at? theirs).isSome then return
  modify fun (found, seen) => (found, seen.put theirs ())
  match theirs, ours with
  | .sort u, .sort v => matchLevels u v
  | .const a us, .const b vs => if a == b then for (u, v) in us.zip vs do matchLevels u v
  | .app a b, .app c d | .lam _ a b _, .lam _ c d _ | .forallE _ a b _, .forallE _ c d _
  | .letE _ a _ b _, .letE _ c _ d _ => matchTerms a c; matchTerms b d
  | _, _ => pure ()

/--
The candidate's constant at the problem's universes, which it may have renamed,
reordered or generalised. A bad guess can only make the kernel refuse.
-/
private def instanceFor (theirs ours : ConstantVal) : Expr :=
  let found := (matchTerms theirs.type ours.type ({}, {})).2.1
  .const theirs.name <| (theirs.levelParams.zip (List.range theirs.levelParams.length)).map fun (name, i) =>
    let alike := if ours.levelParams.contains name then some name else ours.levelParams[i]?
    (found.at? name <|> alike.map Level.param).getD .zero

/-- The problem's target, under its own name and type, proved by the candidate's. -/
def bridge (renamed : Renamed) (table : Table) (target : Target) : Except Refusal Decl := do
  let name := target.val.name
  let some decl := table.at? (renamed.name name) | refuse "target_missing" s!"{name} is not declared"
  let theirs ← match decl.kernel, target.isTheorem with
    | .thmDecl val, _ => pure val.toConstantVal
    | .defnDecl val, false => pure val.toConstantVal
    | .axiomDecl _, _ => refuse s!"axiom:{name}" s!"{name} is assumed, not proved"
    | _, _ => refuse "not_theorem" s!"{name} is not what the problem declares it as"
  return (if target.isTheorem then Decl.proving else Decl.defining) target.val (instanceFor theirs target.val)

/-- The name of the claim that a target is false. -/
def disproofName : Name := `_proofgate.disproof

/--
The negation of a target's whole type, proved by the candidate's `NAME.disproof`
if it has one. To fail in any universes is to fail, so the candidate chooses them.
-/
def disproof? (renamed : Renamed) (target : Target) : Option (Decl × ConstantVal) := do
  let decl ← renamed.decls.find? fun decl => shown (renamed.original decl.name) == disproofOf target
  let .thmDecl val := decl.kernel | none
  let theirs := val.toConstantVal
  let denied := match theirs.type with | .app _ claim | .forallE _ claim _ _ => claim | other => other
  let .const _ levels := instanceFor target.val { theirs with type := denied } | none
  let type := Expr.app (.const `Not []) (target.val.type.instantiateLevelParams target.val.levelParams levels)
  return (.proving { theirs with name := disproofName, type } (.const theirs.name (theirs.levelParams.map .param)), theirs)

/-- The name that a proof has, if one was found, that a hole's filling equals its key. -/
def evidenceName (hole : Name) : Name := under `_proofgate.equal hole

/-- The type of the predicates on a hole's values. -/
private def predicates (hole : ConstantVal) : Expr := .forallE `x hole.type (.sort .zero) .default

/-- That two values of a hole are equal, in a form that needs no universe: `∀ p, p key → p filling`. -/
def sameValue (hole : ConstantVal) (key filling : Expr) : Expr :=
  .forallE `p (predicates hole) (.forallE `h (.app (.bvar 0) key) (.app (.bvar 1) filling) .default) .default

/-- With no other `proof` that is proved by the identity, which the kernel accepts only if it finds the two equal. -/
private def equality (name : Name) (hole : ConstantVal) (key filling : Expr) (proof : Option Expr := none) : Decl :=
  .proving { name, levelParams := hole.levelParams, type := sameValue hole key filling } <|
    proof.getD (.lam `p (predicates hole) (.lam `h (.app (.bvar 0) key) (.bvar 0) .default) .default)

/-- The name of the claim that a hole's filling equals its key. -/
def foundName (hole : Name) : Name := under `_proofgate.found hole

/-- That a hole, which the candidate had to fill, equals its key. -/
def foundCheck (table : Table) (hole : ConstantVal) : Decl :=
  let levels := hole.levelParams.map Level.param
  equality (foundName hole.name) hole (.const (under keyRoot hole.name) levels) (.const hole.name levels) <|
    (table.at? (evidenceName hole.name)).map (.const ·.name levels)

/--
That a filling equals the key. There is no such claim if the certificate has no
filling of its own, for then the hole's name means the key.
-/
def answerCheck (renamed : Renamed) (table : Table) (name : Name) (hole : ConstantVal) :
    Except Refusal (Option Decl) := do
  let some decl := table.at? (renamed.name hole.name) | return none
  let theirs ← match decl.kernel with
    | .defnDecl val | .thmDecl val => pure val.toConstantVal
    | _ => refuse "answer_mismatch" s!"{hole.name} is not a definition"
  return some (equality name hole (.const hole.name (hole.levelParams.map .param)) (instanceFor theirs hole))

end Proofgate
