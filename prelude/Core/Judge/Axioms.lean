import Core.Judge.Decl

/-!
Walks from a declaration through everything that it rests on, imported or
not, and gathers the axioms. It trusts no summary that Lean has stored.
-/

namespace Proofgate
open Lean

/-- The axioms of Lean's logic, and the only ones that a proof may use. -/
def allowedAxioms : Array Name := #[`propext, `Classical.choice, `Quot.sound]

/-- The axioms under each constant whose walk has ended. -/
abbrev AxiomMemo := Map Name (Array Name)

/-- What a walk looks names up in. -/
structure World where
  /-- Looked in first. -/
  table : Table
  /-- Looked in next. -/
  base : KernelEnv
  /-- The part of `base` that was imported. -/
  imports : KernelEnv
  /-- The problem's own constants that count as axioms, and that a proof may use. -/
  assumed : Array Name

/-- Whether a proof may rest on this axiom. -/
def World.allows (world : World) (name : Name) : Bool := allowedAxioms.contains name || world.assumed.contains name

/-- A walk in progress. -/
structure Walk where
  /-- Results for imported constants, which hold for every problem of an import set. -/
  imported : AxiomMemo
  /-- Results for the rest. -/
  others : AxiomMemo := {}
  /-- The table's declarations that were reached, each after those that it uses. -/
  order : Array Decl := #[]
  /-- The kernel, for replaying them. -/
  check : Checker

/-- Walking, which may end in a refusal. -/
abbrev WalkM := ExceptT Refusal (StateRefT Walk IO)

/-- Runs a pure check. -/
def must : Except Refusal α → WalkM α
  | .ok value => return value
  | .error refusal => throw refusal

/-- Runs a walk, and keeps in `memo` what it has learnt about the imports. -/
def remembering (memo : IO.Ref AxiomMemo) (action : WalkM α) (check := askKernel) : IO (Except Refusal α) := do
  let (result, walk) ← action.run.run { imported := ← memo.modifyGet fun known => (known, {}), check }
  memo.set walk.imported
  return result

/-- Takes the declarations that the walk has reached since this was last done. -/
def takeReached : WalkM (Array Decl) := modifyGet fun walk => (walk.order, { walk with order := #[] })

/-- Adds the members of `b` to `a`. There are seldom more than three. -/
def union (a b : Array Name) : Array Name :=
  if a.isEmpty then b else b.foldl (fun a name => if a.contains name then a else a.push name) a

/--
The axioms under `name`. `inside` holds the constants that the walk is within.
An inductive block is one node, so an honest walk never meets a cycle, and no
result is recorded before it is complete.
-/
partial def axiomsUnder (world : World) (name : Name) (inside : NameSet := {}) : WalkM (Array Name) := do
  let pending := world.table.at? name
  let imported := pending.isNone && (world.imports.at? name).isSome
  let walk ← get
  if let some found := (if imported then walk.imported else walk.others).at? name then return found
  if pending.isNone && world.base.at? name matches some (.quotInfo _) then return #[]
  let some decl := pending <|> (world.base.at? name >>= Decl.of? world.base)
    | refuse "audit_incomplete" s!"{name} is used and never declared"
  let decl := if world.assumed.contains name then (decl.signature?.map Decl.assuming).getD decl else decl
  unless decl.isSafe do refuse "kernel_recheck_failed" s!"{name} is unsafe or partial"
  if inside.contains name then refuse "kernel_recheck_failed" s!"{name} depends on itself"
  let inside := inside.insert name
  let names := decl.names
  let mut found := if decl.kernel matches .axiomDecl _ then #[name] else #[]
  for used in decl.uses do
    unless decl.kernel matches .inductDecl .. && names.contains used do
      found := union found (← axiomsUnder world used inside)
  let result := found
  let record (memo : AxiomMemo) := names.foldl (·.put · result) memo
  modify fun walk =>
    if imported then { walk with imported := record walk.imported }
    else { walk with
      others := record walk.others
      order := if pending.isSome then walk.order.push decl else walk.order }
  return result

end Proofgate
