import Frontend
import Judge.Decl

/-! Elaborates a problem, which is trusted, and keeps what an audit needs of it. -/

namespace Proofgate
open Lean Elab

/-- What a piece of a problem is for. -/
inductive Role
  /-- Definitions and commands between targets. -/
  | context
  /-- A declaration to be proved. -/
  | target
  /-- An answer hole, filled with the true answer. -/
  | hole
  deriving BEq

/-- Part of a problem, after its header. -/
structure Piece where
  /-- Whole commands. -/
  text : String
  /-- What they are for. -/
  role : Role
  /-- Whether it is an `example`, which needs a name. -/
  isExample : Bool
  deriving BEq

/-- What is left of a target once its sorried proof is thrown away. -/
structure Target extends ConstantVal where
  /-- False if the problem asks for a definition. -/
  isTheorem : Bool

/-- An elaborated problem. With no targets, the candidate states its own theorems. -/
structure Problem where
  /-- The imports and the header. No target is in it. -/
  base : Kernel.Environment
  /-- The bounds that the header's options put on the kernel. -/
  limits : Nat × Nat
  /-- What is declared after the header, less the targets. -/
  own : Array Decl := #[]
  /-- What must be proved. -/
  targets : Array Target := #[]
  /-- The answer holes, which are among `own`. -/
  holes : Array ConstantVal := #[]

/-- The constant that a command was written to declare, of all that it added. -/
private def principal (before after : Environment) : Option ConstantInfo := do
  let old := before.toKernelEnv.constants
  let written := after.toKernelEnv.constants.foldStage2 (s := #[]) fun found name info =>
    if old.contains name then found else
    match Compat.declaredAt after name with
    | some pos => found.push (pos, info)
    | none => found
  let (_, info) ← written.getMax? fun a b => b.1.lt a.1
  guard (info.isTheorem || info.isDefinition)
  return info

/-- Elaborates the pieces that follow a header. Fails with what is wrong. -/
def Problem.elaborate (header : Command.State) (pieces : Array Piece) :
    ExceptT (Array Message) BaseIO Problem := do
  let fault (text : String) : Array Message := #[{ fileName := "", pos := ⟨1, 0⟩, data := text }]
  let mut problem : Problem :=
    { base := header.env.toKernelEnv, limits := Compat.kernelLimits (optionsOf header) }
  let mut progress : Progress := { state := header }
  let mut secret := false
  for piece in pieces do
    let before := progress.state
    secret := secret || piece.role == .hole
    progress ← Progress.run { progress with state := modifyOptions before (warn.sorry.set · false) }
      { nameExamples := piece.isExample } (Compat.input piece.text.toFileMap)
    if progress.failed then
      throw <| if secret then fault "the statement or its answer does not elaborate; \
        Lean's message is withheld, since it might quote the answer" else progress.messages
    if piece.role == .context then continue
    let some info := principal before.env progress.state.env
      | throw (fault "a target of the problem declares no theorem or definition")
    problem := if piece.role == .hole
      then { problem with holes := problem.holes.push info.toConstantVal }
      else { problem with targets := problem.targets.push ⟨info.toConstantVal, info.isTheorem⟩ }
  if problem.targets.isEmpty && !pieces.isEmpty then throw (fault "the problem has no target")
  let isTarget (decl : Decl) := problem.targets.any (decl.names.contains ·.name)
  return { problem with
    own := (Decl.since problem.base progress.state.env.toKernelEnv).filter (!isTarget ·) }

end Proofgate
