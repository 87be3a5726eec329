import Frontend

/-!
Two ways to do less than `lean` does and still reach its verdict.

**Stopping early.** Lean recovers from a failed step and elaborates the rest of
the proof. But an error can also be taken back, by a combinator such as `first`.
So only steps with no such combinator above them, the spine, are skipped once
there is an error.

**Deferring the kernel.** The judge checks every declaration again, so the
prover need not check a theorem. But a tactic can ask the kernel and act on its
answer, as `decide +kernel` does. So the kernel is on inside tactic blocks,
except for the tactics known to add a lemma and never look back.
-/

namespace Proofgate.Shortcuts
open Lean Elab Parser

/-- The kind of node that wraps a step on the spine. No parser makes it. -/
def spineStep : SyntaxNodeKind := `Proofgate.spineStep

/-- The option that is set while a command's kernel checks are being deferred. -/
def deferring : Name := `proofgate.deferring

/-- Syntax that keeps the errors of its parts. `lemma` and its `group` are Mathlib's. -/
def spineKinds : NameSet := .ofList [
  nullKind, groupKind, `lemma, ``Command.in, ``Command.declaration, ``Command.theorem,
  ``Command.definition, ``Command.example, ``Command.declValSimple, ``Term.byTactic,
  ``Term.letDecl, ``Term.letIdDecl, ``Tactic.tacticSeq, ``Tactic.tacticSeq1Indented,
  ``Tactic.tacticHave__, ``Lean.cdot, ``Tactic.case, ``Tactic.«tacticNext_=>_», ``Tactic.induction,
  ``Tactic.cases, ``Tactic.inductionAlts, ``Tactic.inductionAlt]

/-- Wraps each step on the spine of a command. -/
partial def markSpine : Syntax → Syntax
  | stx@(.node info kind args) =>
    if !spineKinds.contains kind then stx else
    let args := args.map markSpine
    if kind != ``Tactic.tacticSeq1Indented then .node info kind args else
    .node info kind <| args.map fun steps => steps.modifyArgs <| Array.mapIdx fun i step =>
      if i % 2 == 0 then mkNode spineStep #[step] else step
  | stx => stx

/-- Runs a step on the spine, unless the proof has already failed. -/
def evalSpineStep : Tactic.Tactic := fun stx => do
  unless (← Core.getMessageLog).hasErrors do
    -- The wrapper must not count toward `maxRecDepth`.
    return ← withTheReader Core.Context (fun c => { c with currRecDepth := c.currRecDepth - 1 }) do
      Tactic.evalTactic stx[0]
  (← Tactic.getUnsolvedGoals).forM (admitGoal ·)
  Tactic.setGoals []

/-- A tactic that runs with the kernel on or off while checks are being deferred. -/
def withKernel (on : Bool) (tactic : Tactic.Tactic) : Tactic.Tactic := fun stx => do
  let options ← getOptions
  if options.getBool deferring && debug.skipKernelTC.get options == on then
    withOptions (debug.skipKernelTC.set · !on) (tactic stx)
  else tactic stx

/-- Readies an environment for both shortcuts. It gains no constant and no syntax. -/
def install (env : Environment) : Environment :=
  let env := Compat.mapTactics env spineStep fun _ => [evalSpineStep]
  let env := Compat.mapTactics env ``Tactic.tacticSeq (·.map (withKernel true))
  [``Tactic.omega, ``Tactic.grind].foldl (Compat.mapTactics · · (·.map (withKernel false))) env

/-- Whether a command is a theorem that sets no option. An `example` would leave nothing to replay. -/
def isBareTheorem (stx : Syntax) : Bool :=
  (stx.isOfKind `lemma || stx.isOfKind ``Command.declaration && stx[1].isOfKind ``Command.theorem) &&
    (stx.find? (·.isToken "set_option")).isNone

/--
Elaborates a command with the shortcuts that fit it. `limits` are those that the
judge will put on its kernel, so a command under other limits is checked here.
-/
def around (limits : Nat × Nat) (allErrors : Bool) (deferred : IO.Ref Bool)
    (run : Syntax → Command.State → BaseIO Command.State) (stx : Syntax) (state : Command.State) :
    BaseIO Command.State := do
  let marked := if allErrors then stx else markSpine stx
  let options := optionsOf state
  if allErrors || !isBareTheorem stx || Compat.kernelLimits options != limits then
    return ← run marked state
  deferred.set true
  let state ← run marked <| modifyOptions state fun options =>
    debug.skipKernelTC.set (options.setBool deferring true) true
  return modifyOptions state fun _ => options

end Proofgate.Shortcuts
