import Core.Commands
import Core.Judge.Axioms
import Core.Judge.Options
import Core.Judge.Shapes

/-!
What an audit needs of a problem, and whether any proof could meet it.

| Under | A hole is among | Its key is among |
|---|---|---|
| `given` | `holes` | `own`, under the hole's name |
| `find` | `targets` and `sought` | `own`, under `keyRoot` |
| `free` | `targets` | nothing |

All that the judge declares for itself is under `_proofgate`.
-/

namespace Proofgate
open Lean Elab

/-- What is left of a target once its sorried proof is thrown away. -/
structure Target where
  /-- Its name, universes and type. -/
  val : ConstantVal
  /-- False if the problem asks for a definition. -/
  isTheorem : Bool
  /-- False if it matters what the candidate gives, as it does not for a proof. -/
  isUnique : Bool
  /-- Whether it is a hole for the candidate to fill, so that a statement may depend on it. -/
  isHole : Bool := false
  /-- Whether it must be a program. -/
  isProgram : Bool := false

/-- What the candidate must call its disproof of a target. -/
def disproofOf (target : Target) : Name := .str (shown target.val.name) "disproof"

/-- An elaborated problem. With no targets, the candidate states its own theorems. -/
structure Problem where
  /-- The environment that it was elaborated in. -/
  env : Environment
  /-- Its imports, with every proof and value in view. -/
  imports : KernelEnv
  /-- The imports and, unless it is a `module`, the header. No target is in it. -/
  base : KernelEnv
  /-- The bounds that the header's options put on the kernel. -/
  limits : Nat × Nat
  /-- What it declares that is not in `base`, less the targets. -/
  own : Array Decl := #[]
  /-- What must be proved. -/
  targets : Array Target := #[]
  /-- The holes whose keys are among `own`, under the holes' names. -/
  holes : Array ConstantVal := #[]
  /-- The holes, among `targets`, whose keys are among `own` under `keyRoot`. -/
  sought : Array ConstantVal := #[]
  /-- What else the commands with those keys declare, such as the function of a `let rec`. -/
  keyParts : Array Name := #[]
  /-- The holes of any kind that stand in signatures. -/
  inline : Array ConstantVal := #[]
  /-- What the job asks. -/
  task : TaskOptions := {}
  /-- The constants that `task.assume` names. -/
  assumed : Array Name := #[]
  /-- The variables that Lean bound by itself in the targets. -/
  autoBound : Array Name := #[]
  /-- Its declarations whose names are those of imports that a `module` hides. -/
  shadowing : Array Decl := #[]

/-- What a walk sees, given the declarations that are yet to be checked. -/
def Problem.world (problem : Problem) (table : Table) : World :=
  { table, base := problem.base, imports := problem.imports, assumed := problem.assumed }

/-- Whether it has a key, which no message may show. -/
def Problem.hasKey (problem : Problem) : Bool := !problem.holes.isEmpty || !problem.sought.isEmpty

/-- The namespace of the keys that a candidate must find. -/
def keyRoot : Name := `_proofgate.key

/-- Makes each hole a target, which the statements then depend on, and sets its key aside. -/
def Problem.hideKeys (problem : Problem) : Problem :=
  let isKey (decl : Decl) := problem.holes.any (·.name == decl.name)
  let moves := Moves.prefixing keyRoot (problem.own.filter isKey)
  { problem with
    own := problem.own.map fun decl => if isKey decl then moves.decl decl else decl
    targets := problem.holes.map ({ val := ·, isTheorem := false, isUnique := false, isHole := true }) ++ problem.targets
    holes := #[], sought := problem.holes }

/-- Whether a name is that of a key that a candidate must find, or of a part of one. -/
def Problem.hides (problem : Problem) (name : Name) : Bool :=
  keyRoot.isPrefixOf name || problem.keyParts.contains name

/--
Whether a certificate uses such a name and does not declare it. If it does declare
it, the name must never come to mean the problem's; see `repeatable`.
-/
def Problem.namesKey (problem : Problem) (decls : Array Decl) : Bool :=
  !problem.sought.isEmpty && decls.any fun decl =>
    decl.uses.any fun name => problem.hides name && !decls.any (·.names.contains name)

/-- Whether all values of a type are equal: it is a proposition, or it decides one. -/
def hasOneValue (env : KernelEnv) (val : ConstantVal) : Bool :=
  let isProposition := Decl.defining { val with name := `_proofgate.type, type := .sort .zero } val.type
  (env.check (0, 0) isProposition.kernel).isSome ||
    match Shapes.resultHead env val.type with
    | .const name _ => name == `Decidable
    | _ => false

/-- Moves the problem's names out of the way of hidden imports. Certificates get the same move. -/
def Problem.unshadow (problem : Problem) : Problem :=
  let shadowing := (problem.own ++ problem.targets.map (Decl.assuming ·.val)).filter fun decl =>
    decl.names.any fun name => (problem.base.at? name).isSome
  if shadowing.isEmpty then problem else
  let moves := Moves.prefixing shadowRoot shadowing
  let move (val : ConstantVal) := { val with name := moves.name val.name, type := renameIn moves.name val.type }
  { problem with
    own := problem.own.map moves.decl
    targets := problem.targets.map fun target => { target with val := move target.val }
    holes := problem.holes.map move
    keyParts := problem.keyParts.map moves.name
    assumed := problem.assumed.map moves.name
    shadowing }

/-- Makes that move in a certificate. -/
def Problem.adopt (problem : Problem) (decls : Array Decl) : Array Decl :=
  if problem.shadowing.isEmpty then decls else decls.map (Moves.prefixing shadowRoot problem.shadowing).decl

/-- The problem as a walk sees it before any proof: its targets are axioms. -/
def Problem.unproved (problem : Problem) : Except Refusal World := do
  let table ← (problem.own ++ problem.targets.map (Decl.assuming ·.val)).foldlM Table.add {}
  return problem.world table

/-- Why a problem cannot be posed. -/
inductive Flaw
  /-- A statement depends on the target with this number, whose value the candidate would choose. -/
  | choice (number : Nat) (detail : String)
  /-- No proof of this target could be accepted, or any could with this assumption. -/
  | unfit (name : Name) (detail : String)

/-- Looks at all that the statements, the answers and the assumptions rest on. -/
def Problem.flaw? (problem : Problem) : WalkM (Option Flaw) := do
  let world ← must problem.unproved
  for root in problem.holes.map (·.name) ++ problem.targets.map (·.val.name) ++ problem.assumed do
    let isHole := problem.holes.any (·.name == root)
    let subject := if isHole then s!"the answer for {shown root}" else s!"the statement of {shown root}"
    for used in ← axiomsUnder world root do
      match problem.targets.findIdx? (·.val.name == used) with
      | some number =>
        let chosen := problem.targets.filter fun target => used != root && target.val.name == used && !target.isUnique
        if problem.assumed.contains root && !chosen.isEmpty then
          return some <| .unfit root s!"assume: {subject} depends on {shown used}, so a candidate could make it false"
        if chosen.any (!·.isHole) then
          return some <| .choice number s!"{subject} depends on {shown used}, which is `sorry`, so a \
            candidate would choose what it means; give its value as the job's `answer`, or in a \
            comment on the next line, or leave it to the candidate with holes=free"
      | none =>
        unless world.allows used do
          let culprit := if used == `sorryAx then "a `sorry`" else if isHole then "an axiom"
            else s!"the axiom {shown used}"
          let help := if used == `sorryAx || isHole then "" else s!"; allow it with assume={shown used}"
          return some <| .unfit root s!"{subject} rests on {culprit}, so no proof of it could be accepted{help}"
  return none

end Proofgate
