import Fast.Front

/-!
Two ways to do less than `lean` does and still reach its verdict.

**Stopping early.** Lean recovers from a failed step and elaborates the rest of
the proof. But an error can also be taken back, by a combinator such as `first`.
So only steps with no such combinator above them, the spine, are skipped once
there is an error.

**Deferring the kernel.** The judge checks every declaration again, so the
prover need not check a theorem. But a tactic can ask the kernel and act on its
answer, as `decide +kernel` does. So the kernel is on inside tactic blocks,
except for the tactics known to add a lemma and never look back, and for a
`decide` on the spine, whose failure nothing can take back.
-/

namespace Proofgate.Fast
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

/-- A tactic that runs with the kernel on or off while checks are being deferred. -/
def withKernel (on : Bool) (tactic : Tactic.Tactic) : Tactic.Tactic := fun stx => do
  let options ← getOptions
  if options.getBool deferring && debug.skipKernelTC.get options == on then
    withOptions (debug.skipKernelTC.set · !on) (tactic stx)
  else tactic stx

/-- Runs a step on the spine, unless the proof has already failed. -/
def evalSpineStep : Tactic.Tactic := fun stx => do
  unless (← Core.getMessageLog).hasErrors do
    -- The wrapper must not count toward `maxRecDepth`.
    return ← withTheReader Core.Context (fun c => { c with currRecDepth := c.currRecDepth - 1 }) do
      (if stx[0].isOfKind ``Parser.Tactic.decide then withKernel false else id) Tactic.evalTactic stx[0]
  (← Tactic.getUnsolvedGoals).forM (admitGoal ·)
  Tactic.setGoals []

/-- Changes the elaborators of one kind of tactic, until the end of the present scope. -/
def mapTactics (env : Environment) (kind : SyntaxNodeKind)
    (f : List Tactic.Tactic → List Tactic.Tactic) : Environment :=
  Tactic.tacticElabAttribute.ext.modifyState env fun state =>
    let old := state.table.findD kind []
    let declName := (old.head?.map (·.declName)).getD kind
    let new := (f (old.map (·.value))).map ({ key := kind, declName, isBuiltin := true, value := · })
    { state with table := state.table.insert kind new }

/--
Readies an environment for both shortcuts; it gains no constant and no syntax.
The `end` of a scope undoes this, so it is seen to before every command.
-/
def install (env : Environment) : Environment :=
  if (Tactic.tacticElabAttribute.ext.getState env).table.contains spineStep then env else
  let env := mapTactics env spineStep fun _ => [evalSpineStep]
  let env := mapTactics env ``Tactic.tacticSeq (·.map (withKernel true))
  [``Parser.Tactic.omega, ``Parser.Tactic.grind].foldl (mapTactics · · (·.map (withKernel false))) env

/-- Whether the file has a macro of its own for syntax on the spine, which could see the wrappers. -/
def spineIsRewritten (env : Environment) : Bool :=
  spineKinds.any fun kind => (macroAttribute.getEntries env kind).any fun entry =>
    (env.getModuleIdxFor? entry.declName).isNone && env.contains entry.declName

/-- Whether a command is a theorem that sets no option. An `example` would leave nothing to replay. -/
def isBareTheorem (stx : Syntax) : Bool :=
  (stx.isOfKind `lemma || stx.isOfKind ``Command.declaration && stx[1].isOfKind ``Command.theorem) &&
    (stx.find? (·.isToken "set_option")).isNone

/--
A prover that takes the shortcuts that fit each command. The judge puts the
header's limits on its kernel, and lets it see what a `module` hides; so a
command under other limits, or in a `module`, is checked here.
-/
def prover (header : Command.State) (allErrors : Bool) : IO Prover := do
  let deferred ← IO.mkRef false
  let withShortcuts : Elaborator := fun command state => do
    if command.thorough || allErrors || spineIsRewritten state.env then return ← elaborate command state
    let marked := { command with stx := markSpine command.stx }
    let state := { state with env := install state.env }
    if !isBareTheorem command.stx || state.env.header.isModule || kernelLimits state != kernelLimits header then
      return ← elaborate marked state
    deferred.set true
    let (after, messages) ← elaborate marked <| modifyOptions state fun options =>
      debug.skipKernelTC.set (options.setBool deferring true) true
    return (modifyOptions after fun _ => (scopeOf state).opts, messages)
  return { elaborate := withShortcuts, deferred := deferred.get }

end Proofgate.Fast
