import Judge.Decl

/-!
Walks from a declaration through everything that it rests on, imported or
not, and gathers the axioms. It trusts no summary that Lean has stored.
-/

namespace Proofgate
open Lean

/-- The axioms of Lean's logic, and the only ones that a proof may use. -/
def allowedAxioms : Array Name := #[``propext, ``Classical.choice, ``Quot.sound]

/-- The axioms under each constant whose walk has ended. -/
abbrev AxiomMemo := Std.HashMap Name (Array Name)

/-- A walk in progress. -/
structure Walk where
  /-- Results for imported constants, which hold for every problem of an import set. -/
  imported : AxiomMemo
  /-- Results for the rest. -/
  others : AxiomMemo := {}
  /-- The constants that the walk is now inside. -/
  entered : Std.HashSet Name := {}
  /-- The table's declarations that were reached, each after those that it uses. -/
  order : Array Decl := #[]

/-- Adds the members of `b` to `a`. There are seldom more than three. -/
def union (a b : Array Name) : Array Name :=
  if a.isEmpty then b else b.foldl (fun a name => if a.contains name then a else a.push name) a

/--
The axioms under `name`, which is looked up in `table` and then in `base`. An
inductive block is one node, so an honest walk never meets a cycle, and no
result is recorded before it is complete.
-/
partial def axiomsUnder (base : Kernel.Environment) (table : Table) (name : Name) :
    EStateM Refusal Walk (Array Name) := do
  let pending := table[name]?
  let imported := pending.isNone && base.constants.map₁.contains name
  let walk ← get
  if let some found := (if imported then walk.imported else walk.others)[name]? then return found
  if pending.isNone && base.find? name matches some (.quotInfo _) then return #[]
  let some decl := pending <|> (base.find? name >>= Decl.of? base)
    | refuse "audit_incomplete" s!"{name} is used and never declared"
  unless decl.isSafe do refuse "kernel_recheck_failed" s!"{name} is unsafe or partial"
  if (← get).entered.contains name then
    refuse "kernel_recheck_failed" s!"{name} depends on itself"
  modify fun walk => { walk with entered := walk.entered.insert name }
  let names := decl.names
  let mut found := if decl.kernel matches .axiomDecl _ then #[name] else #[]
  for used in decl.uses do
    unless decl.kernel matches .inductDecl .. && names.contains used do
      found := union found (← axiomsUnder base table used)
  let record (memo : AxiomMemo) := names.foldl (·.insert · found) memo
  modify fun walk =>
    let walk := { walk with entered := walk.entered.erase name }
    if imported then { walk with imported := record walk.imported }
    else { walk with
      others := record walk.others
      order := if pending.isSome then walk.order.push decl else walk.order }
  return found

end Proofgate
