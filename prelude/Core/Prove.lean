import Core.Engine
import Core.Writer

/-! The prover: runs a candidate. Nothing here is trusted. -/

namespace Proofgate
open Lean Elab

/-- Whole commands to elaborate. -/
inductive Step
  /-- Bytes of the candidate's code, and whether its `example`s need names. -/
  | code (start stop : Nat) (isExample : Bool)
  /-- Text of the problem. -/
  | supplied (text : String)

/-- What the prover is asked. -/
structure Attempt where
  /-- The candidate's code. -/
  code : String
  /-- What to elaborate after the header. -/
  steps : Array Step
  /-- Take no shortcut, since the code could tell. -/
  plain : Bool := false
  /-- Report every error, and not just the first. -/
  allErrors : Bool := false

/-- How an attempt ended. -/
inductive Outcome
  /-- Lean reported an error. -/
  | failed
  /-- Something is admitted. -/
  | admitted
  /-- There is something for the judge, which may have kernel checks to make up. -/
  | certified (certificate : String) (deferred : Bool)

/-- Part of the code, after as much blank space as leaves it at its own line and column. -/
private def excerpt (bytes : ByteArray) (start stop : Nat) (pos : Position) : String :=
  ("".pushn '\n' (pos.line - 1)).pushn ' ' pos.column ++ String.fromUTF8! (bytes.extract start stop)

/--
Elaborates the steps, and gives the environments before and after each one that
was supplied. Of those only errors are kept, and they have no place in the code.
-/
private def runSteps (mode : Mode) (header : Command.State) (attempt : Attempt) :
    IO (Progress × Array (Environment × Environment)) := do
  let bytes := attempt.code.toUTF8
  let lines := FileMap.ofString attempt.code
  let mut progress : Progress := { state := header }
  let mut supplied := #[]
  for step in attempt.steps do
    match step with
    | .code start stop nameExamples =>
      let text := excerpt bytes start stop (lines.toPosition ⟨start⟩)
      progress ← progress.run { mode with nameExamples } (inputOf text)
    | .supplied text =>
      let after ← Progress.run { progress with notes := #[] } mode (inputOf text)
      let errors := (after.notes.filter (·.isError)).map fun note => { text := note.text : Note }
      supplied := supplied.push (progress.state.env, after.state.env)
      progress := { after with notes := progress.notes ++ errors }
  return (progress, supplied)

/-- Lean reports the jail's refusal as a bare error number. -/
private def explainRefusal (note : Note) : Note :=
  if !(note.isError && occursIn "operation not permitted" note.text) then note else
  { note with text := note.text ++ "\nA proof cannot start a program or write a file here. \
    `bv_decide` does both, to run its solver, and its proofs rest on native evaluation." }

/-- Elaborates a candidate after its problem's header. -/
def prove (engine : Engine) (header : Command.State) (attempt : Attempt) : IO (Outcome × Array Note) := do
  let prover ← engine.prover header attempt.allErrors
  let mode : Mode := { elaborate := prover.elaborate, thorough := attempt.plain, allErrors := attempt.allErrors }
  let (progress, supplied) ← runSteps mode header attempt
  let notes := progress.notes
  if progress.failed then return (.failed, notes.map explainRefusal)
  if notes.any (·.isSorry) then return (.admitted, notes)
  let decls := Decl.since (.of header.env) (.of progress.state.env)
  if let some name := undeclared? progress.commands (decls.map (·.name)) then
    return (.failed, notes.push { text := s!"Lean left {name} undeclared" })
  -- A `sorry` of the problem's own counts only if the proof rests on it, and the judge sees to that.
  let isSupplied (name : Name) := supplied.any fun (before, after) =>
    ((KernelEnv.of before).at? name).isNone && ((KernelEnv.of after).at? name).isSome
  match writeCertificate decls with
  | .error fault => return (.failed, notes.push { text := fault })
  | .ok (certificate, hasSorry) =>
    if hasSorry && decls.any fun decl => decl.uses.contains `sorryAx && !isSupplied decl.name then
      return (.admitted, notes)
    return (.certified certificate (← prover.deferred), notes)

end Proofgate
